use cmm_crowd::{Assignment, Formation, FormationSlot, Goal, Group};

use super::*;

/// How far the member who is furthest from its slot is from it.
fn worst_error(crowd: &Crowd, group: GroupId) -> f64 {
    let error = |member: &cmm_crowd::MemberState| {
        member.slot.map_or(f64::MAX, |slot| slot.1.distance(crowd.agent(member.id).unwrap().position))
    };
    crowd.group(group).unwrap().members.iter().map(error).fold(0.0, f64::max)
}

/// Whether the points are rows of one, three, five and so on along x, a metre apart.
fn is_a_wedge(points: &[DVec2]) -> bool {
    let slots = Vec::from_iter(
        (0..5).flat_map(|row| (-row..=row).map(move |side| DVec2::new(f64::from(-row), f64::from(side)))),
    );
    let shift = mean(points) - mean(&slots);
    slots.iter().all(|slot| points.iter().any(|point| point.distance(*slot + shift) < 0.4))
}

#[test]
fn a_wedge_passes_a_door_and_reforms_within_ten_seconds() {
    let map = map_of(HALLS);
    for seed in 0..6 {
        let mut crowd = crowd_on(&map, seed);
        let members = block(&mut crowd, [8.0, 15.0], 25, |agent| agent.speed(1.34));
        let formation = if seed % 2 == 0 { Formation::wedge() } else { Formation::wedge().rigid() };
        let group = crowd.add_group(Group::formation(formation).go_to([90.0, 15.0]), members.clone()).unwrap();
        let (mut was_formed, mut passed, mut reformed) = (false, None, None);
        until_arrival(&mut crowd, group, 200.0, |crowd, time| {
            let now = places(crowd, &members);
            was_formed |= mean(&now).x < 35.0 && is_a_wedge(&now);
            passed = passed.or(now.iter().all(|at| at.x > 40.2).then_some(time));
            reformed = reformed.or(passed.filter(|_| is_a_wedge(&now)).map(|passed| time - passed));
            let slots = crowd.group(group).unwrap().members.into_iter().filter_map(|member| member.slot);
            assert!(slots.into_iter().all(|slot| map.locate(slot.1).is_some_and(|here| here.clearance() > 0.249)));
        });
        println!("seed {seed}: passed at {passed:.1?} s, and reformed {reformed:.1?} s later");
        assert!(
            was_formed && reformed.is_some_and(|seconds| seconds <= 10.0),
            "seed {seed}: {was_formed} {reformed:?}"
        );
    }
}

#[test]
fn each_shape_arrives_facing_the_given_way() {
    let assignments = [Assignment::Greedy, Assignment::ByCost, Assignment::Spatial, Assignment::Optimal];
    let lattice = Formation::attached([[0.0, 1.0], [0.0, -1.0]]);
    let shapes = [
        (Formation::line(), [8.0, 0.0]),
        (Formation::column(), [0.0, 8.0]),
        (Formation::wedge(), [4.0, 2.0]),
        (Formation::square().spacing(1.5), [3.0, 3.0]),
        (Formation::circle(), [2.88, 2.84]),
        (lattice, [8.0, 0.0]),
    ];
    for ((formation, size), assignment) in shapes.into_iter().zip(assignments.into_iter().cycle()) {
        let mut crowd = crowd_on(&map_of(FIELD), 1);
        let members = block(&mut crowd, [10.0, 30.0], 9, |agent| agent);
        let plan = Group::formation(formation.clone().assignment(assignment)).go_to([40.0, 30.0]).facing([0.0, 1.0]);
        let group = crowd.add_group(plan, members.clone()).unwrap();
        until_arrival(&mut crowd, group, 120.0, |_, _| {});
        run(&mut crowd, 2.0);
        let (now, state) = (places(&crowd, &members), crowd.group(group).unwrap());
        assert!(
            extent(&now).distance(size.into()) < 0.6 && mean(&now).distance([40.0, 30.0].into()) < 0.3,
            "{formation:?}: {now:.1?}"
        );
        assert!(state.members.iter().any(|member| member.facing.distance(DVec2::Y) < 1e-5));
    }
}

#[test]
fn slots_go_by_role_and_again_when_members_leave_or_join() {
    let mut crowd = crowd_on(&map_of(FIELD), 1);
    let members = block(&mut crowd, [10.0, 30.0], 4, |agent| agent);
    let slots = [
        FormationSlot::at([2.0, 0.0]).role(7),
        FormationSlot::at([0.0, 1.0]).facing([0.0, 1.0]),
        FormationSlot::at([0.0, -1.0]),
        FormationSlot::at([-2.0, 0.0]),
    ];
    let group = crowd.add_group(Group::formation(Formation::of_slots(slots)), members.clone()).unwrap();
    crowd.set_role(members[0], 7).unwrap();
    let held = |crowd: &mut Crowd| {
        run(crowd, 12.0);
        assert!(worst_error(crowd, group) < 0.3);
        let mut held = Vec::from_iter(crowd.group(group).unwrap().members.iter().map(|member| member.slot.unwrap().0));
        held[1..].sort_unstable();
        held
    };
    assert_eq!(held(&mut crowd), [0, 1, 2, 3]);
    crowd.remove(members[2]).unwrap();
    assert_eq!(held(&mut crowd), [0, 1, 2]);
    let [recruit, extra] = [[4.0, 24.0], [2.0, 2.0]].map(|place| crowd.add(Agent::at(place)).unwrap());
    crowd.join(group, recruit).unwrap();
    assert_eq!(held(&mut crowd), [0, 1, 2, 3]);
    assert_eq!(crowd.join(group, extra).unwrap_err().to_string(), "the number of members must be from 1 to 4, not 5");
}

#[test]
fn a_rigid_hold_is_tighter_than_a_loose_one_among_strangers() {
    let [loose, rigid] = [Formation::square(), Formation::square().rigid()].map(|formation| {
        let mut crowd = crowd_on(&map_of(FIELD), 1);
        let members = block(&mut crowd, [10.0, 30.0], 9, |agent| agent.speed(1.3));
        let group = crowd.add_group(Group::formation(formation).go_to([70.0, 30.0]), members).unwrap();
        for index in 0..20 {
            crowd.add(Agent::at([25.0 + f64::from(index) * 1.5, 29.0 + f64::from(index % 5) * 0.5])).unwrap();
        }
        let mut errors = Vec::new();
        until_arrival(&mut crowd, group, 200.0, |crowd, time| {
            errors.extend((10.0..45.0).contains(&time).then(|| worst_error(crowd, group)))
        });
        errors.iter().sum::<f64>() / errors.len() as f64
    });
    assert!(rigid < 0.2 && loose > 1.5 * rigid, "{loose} and {rigid}");
}

#[test]
fn an_escort_follows_an_agent() {
    let mut crowd = crowd_on(&map_of(HALLS), 1);
    let lord = crowd.add(Agent::at([12.0, 15.0]).speed(0.9).go_to([70.0, 25.0])).unwrap();
    let guards = block(&mut crowd, [6.0, 15.0], 4, |agent| agent.speed(1.5));
    crowd
        .add_group(Group::formation(Formation::circle().spacing(2.5)).go_to(Goal::follow(lord)), guards.clone())
        .unwrap();
    run(&mut crowd, 100.0);
    let (centre, own) = (mean(&places(&crowd, &guards)), crowd.agent(lord).unwrap().position);
    assert!(own.x > 68.0 && centre.distance(own) < 2.0, "{centre} and {own}");
}
