use cmm_crowd::{Goal, Group};
use cmm_query::{Planner, QueryError, Scope};

use super::*;

const LIMITS: [f64; 2] = [5.0, 50.0];
const SPACING: f64 = 0.25;

/// A group's corridor, worked out anew from its path.
struct Ruler {
    /// Each point of the path, with the area up to it.
    marks: Vec<(DVec2, f64)>,
}

impl Ruler {
    fn new(map: &CorridorMap, path: &[DVec2], width: f64) -> Self {
        let mut marks = vec![(path[0], 0.0)];
        for pair in path.windows(2) {
            let pieces = (pair[0].distance(pair[1]) / SPACING).ceil();
            for point in (1..=pieces as u32).map(|piece| pair[0].lerp(pair[1], f64::from(piece) / pieces)) {
                let ((last, area), room) =
                    (marks[marks.len() - 1], map.locate(point).unwrap().clearance().min(width / 2.0));
                marks.push((point, area + 2.0 * room * last.distance(point)));
            }
        }
        Self { marks }
    }

    /// Moves each mark to the one nearest to its member. Gives the width and the area that they use.
    fn measure(&self, members: &[DVec2], marks: &mut [usize]) -> [f64; 2] {
        let (mut width, mut span) = (0.0_f64, [f64::MAX, 0.0]);
        for (member, mark) in members.iter().zip(marks) {
            let distance = |mark: &usize| self.marks[*mark].0.distance_squared(*member);
            *mark = (mark.saturating_sub(12)..self.marks.len().min(*mark + 13))
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .unwrap();
            width = width.max(2.0 * distance(mark).sqrt());
            span = [span[0].min(self.marks[*mark].1), span[1].max(self.marks[*mark].1)];
        }
        [width, span[1] - span[0]]
    }
}

/// A point inside each obstacle that can be walked round.
fn obstacle_points(map: &CorridorMap) -> Vec<DVec2> {
    let holes = map.outline().polygons.into_iter().flat_map(|polygon| polygon.holes);
    holes.map(|ring| ring[0].midpoint(ring[1])).collect()
}

/// How many obstacles lie between two ways that start near each other and end near each other.
fn obstacles_between(obstacles: &[DVec2], one: &[DVec2], other: &[DVec2], ends: [&[DVec2]; 2]) -> usize {
    let ring = Vec::from_iter(one.iter().chain(ends[1]).chain(other.iter().rev()).chain(ends[0]).copied());
    let [min, max] = ring.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(at), max.max(at)]);
    let winding = |point: DVec2| -> i32 {
        let edges = ring.iter().zip(ring.iter().cycle().skip(1));
        let crossing = edges.filter(|(a, b)| {
            (a.y > point.y) != (b.y > point.y) && ((**b - **a).perp_dot(point - **a) > 0.0) == (b.y > a.y)
        });
        crossing.map(|(a, b)| if b.y > a.y { 1 } else { -1 }).sum()
    };
    obstacles.iter().filter(|at| at.cmpge(min).all() && at.cmple(max).all() && winding(**at) != 0).count()
}

#[derive(Debug, Default)]
struct Outcome {
    arrived: usize,
    split: usize,
    /// The shares of steps in which a group is within 10% of its width, and of its area.
    within: [f64; 2],
}

struct Party {
    members: Vec<AgentId>,
    marks: Vec<usize>,
    trails: Vec<Vec<DVec2>>,
    arrivals: usize,
}

/// 100 groups of 20 cross a map among 5,000 others. `paths` are filled by a coherent run, and
/// measure a later one that is not.
fn cross(map: &CorridorMap, paths: &mut Vec<Vec<DVec2>>, most_seconds: f64) -> Outcome {
    let (mut crowd, mut planner, is_coherent) = (crowd_on(map, 1), Planner::new(map), paths.is_empty());
    let span = (map.bounds()[1] - map.bounds()[0]).min_element();
    let mut parties = Vec::new();
    for seed in 0.. {
        let starts = crowd.free_clusters(20, 20, 0.25).unwrap();
        let goal = planner.random_point(2.0, Scope::ANYWHERE, seed).unwrap().unwrap();
        if !(0.5 * span..span).contains(&goal.distance(*starts[0])) {
            continue;
        }
        let is_direct = match planner.path(starts[0], goal, 0.25) {
            Ok(path) => path.length() < 1.1 * span,
            Err(QueryError::TooWide { .. } | QueryError::Unreachable) => false,
            Err(error) => panic!("{error}"),
        };
        if !is_direct {
            continue;
        }
        let members = Vec::from_iter(starts.iter().map(|&start| crowd.add(Agent::at(start).go_to(goal)).unwrap()));
        if is_coherent {
            crowd.add_group(Group::coherent(LIMITS[0], LIMITS[1]).go_to(goal), members.clone()).unwrap();
        }
        parties.push(Party { members, marks: vec![0; 20], trails: vec![Vec::new(); 20], arrivals: 0 });
        if parties.len() == 100 {
            break;
        }
    }
    for place in crowd.free_places(5000, 0.25).unwrap() {
        crowd.add(Agent::at(place).go_to(Goal::roam())).unwrap();
    }
    run(&mut crowd, 1.5);
    paths.extend(crowd.groups().map(|group| crowd.group(group).unwrap().path));
    let rulers = Vec::from_iter(paths.iter().map(|path| Ruler::new(map, path, LIMITS[0])));

    let (mut outcome, mut looks) = (Outcome::default(), 0.0);
    for step in 0..(most_seconds / DT) as u32 {
        crowd.step(DT).unwrap();
        for event in crowd.events() {
            if let Event::Arrived(id) = event
                && let Some(party) = parties.get_mut(id.index() / 20)
            {
                party.arrivals += 1;
            }
        }
        for (party, ruler) in parties.iter_mut().zip(&rulers).filter(|entry| entry.0.arrivals == 0 && step % 3 == 0) {
            let now = places(&crowd, &party.members);
            let used = ruler.measure(&now, &mut party.marks);
            (0..2).for_each(|limit| outcome.within[limit] += f64::from(used[limit] <= 1.1 * LIMITS[limit]));
            looks += 1.0;
            party.trails.iter_mut().zip(now).for_each(|(trail, place)| trail.push(place));
        }
        if parties.iter().all(|party| party.arrivals == 20) {
            break;
        }
    }
    let obstacles = obstacle_points(map);
    assert!(rulers.len() == parties.len() && !obstacles.is_empty());
    for party in &parties {
        let first = &party.trails[0];
        let splits = |trail: &Vec<DVec2>| {
            let mut way = |from: DVec2, to: DVec2| planner.path(from, to, 0.0).unwrap().points().to_vec();
            let ends = [way(first[0], trail[0]), way(trail[trail.len() - 1], first[first.len() - 1])];
            obstacles_between(&obstacles, trail, first, [&ends[0], &ends[1]]) > 0
        };
        outcome.split += usize::from(party.trails.iter().skip(1).any(splits));
        outcome.arrived += usize::from(party.arrivals == 20);
    }
    Outcome { within: outcome.within.map(|count| count / looks), ..outcome }
}

fn assert_coherence_matters(map: &CorridorMap) {
    let mut paths = Vec::new();
    let [together, apart] = [1200.0, 150.0].map(|seconds| cross(map, &mut paths, seconds));
    println!("coherent: {together:?}\nnot: {apart:?}");
    assert!(
        together.arrived == 100 && together.split == 0 && together.within.iter().all(|&share| share >= 0.99),
        "{together:?}"
    );
    assert!(apart.within.iter().all(|&share| share < 0.9), "{apart:?}");
}

#[test]
fn a_hundred_groups_cross_the_city() {
    assert_coherence_matters(&cmm_build::bake(&cmm_levels::generate::city(500.0, 1).unwrap().level()).unwrap());
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn a_hundred_groups_cross_iron_harvest() {
    assert_coherence_matters(&iron_harvest());
}

#[test]
fn only_a_coherent_group_keeps_to_one_side_of_a_pillar() {
    let map = map_of("POLYGON ((0 0, 60 0, 60 20, 0 20), (14 9, 16 9, 16 11, 14 11))");
    let sides = [true, false].map(|is_coherent| {
        let mut crowd = crowd_on(&map, 2);
        let members = block(&mut crowd, [6.0, 10.0], 25, |agent| agent.go_to([55.0, 10.0]));
        if is_coherent {
            crowd.add_group(Group::coherent(8.0, 60.0).go_to([55.0, 10.0]), members.clone()).unwrap();
        }
        let mut sides = [false; 2];
        for _ in 0..300 {
            crowd.step(DT).unwrap();
            places(&crowd, &members)
                .iter()
                .filter(|at| (14.0..16.0).contains(&at.x))
                .for_each(|at| sides[usize::from(at.y > 10.0)] = true);
        }
        sides
    });
    assert!(sides[0][0] != sides[0][1] && sides[1] == [true; 2], "{sides:?}");
}

#[test]
fn a_group_stretches_in_a_passage_and_gathers_after_it() {
    let mut crowd = crowd_on(
        &map_of("POLYGON ((0 0, 20 0, 20 9.4, 50 9.4, 50 0, 100 0, 100 20, 50 20, 50 10.6, 20 10.6, 20 20, 0 20))"),
        3,
    );
    let members = block(&mut crowd, [6.0, 10.0], 20, |agent| agent);
    let group = crowd.add_group(Group::coherent(6.0, 30.0).go_to([95.0, 10.0]), members.clone()).unwrap();
    let mut longest = [0.0_f64; 2];
    until_arrival(&mut crowd, group, 300.0, |crowd, _| {
        let now = places(crowd, &members);
        let part = &mut longest[usize::from(mean(&now).x > 65.0)];
        *part = part.max(extent(&now).x);
    });
    assert!(longest[0] > 12.0 && longest[1] < 5.5, "{longest:?}");
}

#[test]
fn a_member_who_is_cut_off_rejoins_while_the_others_wait() {
    let mut crowd = crowd_on(&map_of(HALLS), 4);
    let members = block(&mut crowd, [50.0, 5.0], 9, |agent| agent.speed(1.3));
    let group = crowd.add_group(Group::coherent(4.0, 25.0).go_to([95.0, 5.0]), members.clone()).unwrap();
    run(&mut crowd, 2.0);
    let straggler = crowd.add(Agent::at([38.0, 2.0]).speed(1.3)).unwrap();
    crowd.join(group, straggler).unwrap();
    let (mut was_cut_off, mut arrivals) = (false, 0);
    until_arrival(&mut crowd, group, 120.0, |crowd, _| {
        was_cut_off |= crowd.group(group).unwrap().members[9].is_cut_off;
        arrivals += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        assert!(crowd.agent(straggler).unwrap().position.x > 42.0 || mean(&places(crowd, &members)).x < 60.0);
    });
    assert!(was_cut_off && arrivals == 10, "{arrivals}");
}

#[test]
fn a_group_passes_waypoints_takes_links_and_minds_doors() {
    let mut level = parse_level(HALLS.as_bytes(), Format::Wkt).unwrap();
    level.add_door(cmm_build::Door::new("gate", [40.0, 14.25], [40.0, 15.75]));
    level.add_link(cmm_build::OffMapLink::new("ladder", [38.0, 28.0], [42.0, 28.0]));
    let map = cmm_build::bake(&level).unwrap();
    for kind in [Group::coherent(3.0, 15.0), Group::formation(cmm_crowd::Formation::wedge()), Group::social()] {
        let mut crowd = crowd_on(&map, 5);
        let members = block(&mut crowd, [5.0, 15.0], 4, |agent| agent);
        let group = crowd.add_group(kind.go_to(Goal::point([20.0, 5.0]).then([60.0, 15.0])), members.clone()).unwrap();
        run(&mut crowd, 5.0);
        crowd.set_door(map.door("gate").unwrap(), false).unwrap();
        let mut events = Vec::new();
        until_arrival(&mut crowd, group, 200.0, |crowd, _| events.extend_from_slice(crowd.events()));
        let own = Vec::from_iter(events.into_iter().filter(|event| {
            [Event::Passed(members[1], 0), Event::AtLink(members[1], 0), Event::Arrived(members[1])].contains(event)
        }));
        assert_eq!(own, [Event::Passed(members[1], 0), Event::AtLink(members[1], 0), Event::Arrived(members[1])]);
        assert!(mean(&places(&crowd, &members)).distance([60.0, 15.0].into()) < 1.0);
    }
}
