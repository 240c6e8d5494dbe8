// Marches a wedge across the level data/courtyard.wkt, and drops a crate in its way.
// Usage: squad LEVEL

#include <cmm.h>

#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

void check(CmmStatus status) {
    if (status != CMM_OK) throw std::runtime_error(cmm_error_message());
}

template <class Handle, CmmStatus (*free_handle)(Handle)>
struct Owned : Handle {
    Owned() : Handle{} {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { free_handle(*this); }
};

void drop_crate(CmmMap map, CmmCrowd crowd) {
    const std::vector<CmmPoint> crate{{14, 1, 0}, {15, 1, 0}, {15, 2, 0}, {14, 2, 0}};
    Owned<CmmEditor, cmm_editor_free> editor;
    Owned<CmmMap, cmm_map_free> edited;
    CmmShape shape;
    check(cmm_editor_new(map, &editor));
    check(cmm_editor_insert(editor, CMM_OBSTACLE, crate.data(), crate.size(), &shape));
    check(cmm_editor_commit(editor, &edited));
    check(cmm_crowd_set_map(crowd, edited));
}

bool march(const char* path) {
    Owned<CmmLevel, cmm_level_free> level;
    Owned<CmmMap, cmm_map_free> map;
    Owned<CmmCrowd, cmm_crowd_free> crowd;
    check(cmm_level_read(path, &level));
    check(cmm_map_bake(level, &map));
    check(cmm_crowd_new(map, CMM_MODEL_ANTICIPATION, 0, 1, &crowd));

    std::vector<CmmAgent> members(5);
    double x = 0;
    for (CmmAgent& member : members) check(cmm_crowd_add(crowd, {x += 0.8, 1, 0}, 0.25, 1.4, &member));
    CmmGroup squad;
    check(cmm_group_new(crowd, CMM_GROUP_WEDGE, members.data(), members.size(), &squad));
    check(cmm_group_go_to(crowd, squad, {28, 2, 0}));

    for (int step = 0; step < 900; step++) {
        if (step == 20) drop_crate(map, crowd);
        check(cmm_crowd_step(crowd, 0.1));
        std::vector<CmmEvent> events(64);
        size_t count;
        check(cmm_crowd_events(crowd, events.data(), events.size(), &count));
        events.resize(count);
        for (const CmmEvent& event : events) {
            if (event.kind != CMM_EVENT_GROUP_ARRIVED || event.group.id != squad.id) continue;
            std::cout << "the squad arrived after " << step / 10 << " s\n";
            return true;
        }
    }
    return false;
}

}  // namespace

int main(int count, char** words) {
    try {
        if (count != 2) throw std::runtime_error("give a level");
        return march(words[1]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "cmm: " << error.what() << '\n';
        return 1;
    }
}
