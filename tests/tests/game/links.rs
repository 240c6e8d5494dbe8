use cmm_map::OffMapLink;

use super::*;

fn with_a_ladder() -> CorridorMap {
    let mut level = walled(&[]);
    level.add_link(OffMapLink::new("ladder", [29.0, 20.0], [31.0, 20.0]).cost(4.0));
    bake(&level).unwrap()
}

fn is_on_link(crowd: &Crowd, id: AgentId) -> bool {
    matches!(status(crowd, id), Status::OnLink { .. })
}

#[test]
fn a_new_order_does_not_restart_a_link_and_the_status_tells_which_way_it_goes() {
    for (from, to, goes_back) in [(20.0, 40.0, false), (40.0, 20.0, true)] {
        let mut crowd = crowd_on(&with_a_ladder(), 0);
        let (id, mut shares) = (crowd.add(Agent::at([from, 20.0]).speed(2.0)).unwrap(), Vec::new());
        let mut wobble = 0.01;
        let events = watch(&mut crowd, [10.0, 0.1], |crowd| {
            wobble = -wobble;
            crowd.go_to(id, [to, 20.0 + wobble]).unwrap();
            if let Status::OnLink { link, is_reversed, share, far_end, .. } = status(crowd, id) {
                assert!((link, is_reversed) == (0, goes_back) && (far_end.x > 30.0) != goes_back);
                shares.push(share);
            }
        });
        assert!(events == [Event::AtLink(id, 0)] && (place(&crowd, id).x - to).abs() < 4.0);
        assert!((20..=22).contains(&shares.len()) && shares.is_sorted() && shares[19] > 0.9, "{shares:?}");
    }
}

#[test]
fn nobody_is_pushed_on_a_link_and_one_can_take_one_at_a_time() {
    let map = with_a_ladder();
    for_numbered_seeds(12, |seed, random| {
        let (mut crowd, capacity) = (crowd_on(&map, seed), [Some(1), Some(2), None][seed as usize % 3]);
        crowd.set_link_capacity(map.tag("ladder").unwrap(), capacity).unwrap();
        let [east, west] = [55.0, 0.0].map(|x| Goal::area(rectangle([x, 0.0], [x + 5.0, 40.0])));
        let mut ids = block(&mut crowd, [20.0, 18.0], (16, 1.0), |agent| agent.speed(1.5).go_to(east.clone()));
        ids.extend(block(&mut crowd, [36.0, 18.0], (9, 1.0), |agent| agent.speed(1.5).go_to(west.clone())));
        let (mut on_link, mut most) = (Vec::<(AgentId, DVec2)>::new(), 0);
        watch(&mut crowd, [150.0, any_step(random)], |crowd| {
            assert!(on_link.iter().all(|&(id, at)| !is_on_link(crowd, id) || place(crowd, id) == at));
            on_link = ids.iter().filter(|&&id| is_on_link(crowd, id)).map(|&id| (id, place(crowd, id))).collect();
            on_link.iter().for_each(|entry| crowd.add_impulse(entry.0, [0.0, 9.0]).unwrap());
            most = most.max(on_link.len());
        });
        assert!(capacity.map_or(most > 2, |capacity| most == capacity), "{most}");
        assert!(
            ids.iter().all(|&id| status(&crowd, id) == Status::Arrived),
            "{:.1?}",
            Vec::from_iter(ids.iter().map(|&id| place(&crowd, id)))
        );
    });
}
