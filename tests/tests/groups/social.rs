use cmm_crowd::{Formation, Group};

use super::*;

/// The mean extent of three friends along and across a street, among so many who come the other way.
fn shape(group: Group, street: f64, oncoming: usize) -> DVec2 {
    let map = map_of(&format!("POLYGON ((0 0, 120 0, 120 {street}, 0 {street}))"));
    let shapes = (0..4).map(|seed| {
        let mut crowd = crowd_on(&map, seed);
        let members = Vec::from_iter((0..3).map(|index| {
            crowd
                .add(
                    Agent::at([5.0 + f64::from(index), street / 2.0 + f64::from(index - 1) * 0.1])
                        .speed(1.2 + 0.1 * f64::from(index)),
                )
                .unwrap()
        }));
        crowd.add_group(group.clone().go_to([115.0, street / 2.0]), members.clone()).unwrap();
        for (index, place) in crowd.free_places(oncoming, 0.25).unwrap().into_iter().enumerate() {
            let ends = [[1.0, place.y], [119.0, place.y]];
            crowd
                .add(Agent::at(place).go_to(cmm_crowd::Goal::point(ends[index % 2]).then(ends[1 - index % 2]).repeat()))
                .unwrap();
        }
        run(&mut crowd, 15.0);
        let sizes = (0..60).map(|_| {
            run(&mut crowd, 0.5);
            extent(&places(&crowd, &members))
        });
        let size = sizes.sum::<DVec2>() / 60.0;
        assert!(mean(&places(&crowd, &members)).x > 25.0);
        size
    });
    shapes.sum::<DVec2>() / 4.0
}

#[test]
fn friends_walk_abreast_in_the_open_and_close_up_in_a_crowd() {
    for group in [Group::social(), Group::formation(Formation::friends())] {
        let [open, crowded, alley] =
            [(8.0, 0), (8.0, 400), (0.8, 0)].map(|(street, others)| shape(group.clone(), street, others));
        println!("{open:.2} {crowded:.2} {alley:.2}");
        assert!(open.y > 1.3 && open.x < 0.35 * open.y, "{open}");
        assert!(
            crowded.x > 1.5 * open.x && crowded.y < 0.85 * open.y && crowded.length() < 3.0,
            "{crowded} against {open}"
        );
        assert!(alley.x > 2.0 * alley.y && alley.x < 3.0, "{alley}");
    }
}

#[test]
fn friends_make_a_v_where_there_is_too_little_room_to_walk_abreast() {
    let size = shape(Group::formation(Formation::friends()), 2.0, 0);
    assert!(size.distance(DVec2::new(0.6, 1.1)) < 0.2, "{size}");
}

#[test]
fn followers_stay_behind_their_leader_and_the_matrix_sets_distances() {
    let walk = |group: Group, count: usize| {
        let mut crowd = crowd_on(&map_of(FIELD), 1);
        let members = block(&mut crowd, [10.0, 30.0], count, |agent| agent);
        crowd.add_group(group.go_to([90.0, 30.0]), members.clone()).unwrap();
        run(&mut crowd, 40.0);
        places(&crowd, &members)
    };
    let tour = walk(Group::led(), 9);
    assert!(
        tour[0].x > 30.0 && tour[1..].iter().all(|at| at.x < tour[0].x && at.distance(tour[0]) < 6.0),
        "{tour:.1?}"
    );
    let gaps = [1.0, -1.0]
        .map(|pull| walk(Group::social_by(vec![vec![0.0, pull], vec![pull, 0.0]]), 2))
        .map(|pair| pair[0].distance(pair[1]));
    assert!(gaps[0] < 1.1 && gaps[1] > 1.4, "{gaps:?}");
}

#[test]
fn a_stranger_walks_round_a_group_unless_it_is_bolder() {
    let goes_through = |boldness: f64| {
        let mut crowd = crowd_on(&map_of(FIELD), 1);
        let members = block(&mut crowd, [20.0, 30.0], 4, |agent| agent.speed(1.2));
        crowd.add_group(Group::formation(Formation::line().spacing(1.4)).go_to([90.0, 30.0]), members.clone()).unwrap();
        let stranger =
            crowd.add(Agent::at([60.0, 30.1]).variation(0.0).speed(1.2).boldness(boldness).go_to([5.0, 30.1])).unwrap();
        let passing = (0..400).find_map(|_| {
            crowd.step(DT).unwrap();
            let (own, others) = (crowd.agent(stranger).unwrap().position, places(&crowd, &members));
            (own.x < mean(&others).x).then(|| others.iter().filter(|other| other.y > own.y).count())
        });
        (1..4).contains(&passing.unwrap())
    };
    assert_eq!([0.0, 1.0].map(goes_through), [false, true]);
}

#[test]
fn the_less_bold_does_the_swerving() {
    for count in [1, 4] {
        let mut crowd = crowd_on(&map_of(FIELD), 1);
        let sides = [([30.0, 30.0], 80.0, 1.0), ([60.0, 30.1], 10.0, 0.0)].map(|(start, goal, boldness)| {
            let members = block(&mut crowd, start, count, |agent| {
                agent.speed(1.3).variation(0.0).boldness(boldness).go_to([goal, start[1]])
            });
            if count > 1 {
                crowd
                    .add_group(
                        Group::formation(Formation::square()).boldness(boldness).go_to([goal, start[1]]),
                        members.clone(),
                    )
                    .unwrap();
            }
            members
        });
        run(&mut crowd, 4.0);
        let (lines, mut swerves) = (sides.each_ref().map(|side| mean(&places(&crowd, side)).y), [0.0_f64; 2]);
        for _ in 0..250 {
            crowd.step(DT).unwrap();
            (0..2).for_each(|side| {
                swerves[side] = swerves[side].max((mean(&places(&crowd, &sides[side])).y - lines[side]).abs())
            });
        }
        assert!(swerves[1] > 2.0 * swerves[0] && swerves[1] > 0.3, "{count}: {swerves:?}");
    }
}
