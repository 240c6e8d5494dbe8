use cmm_crowd::{CrowdError, Flight, Formation, Goal, Group, Kernel, Urge};

use super::*;

#[test]
fn a_bad_group_is_refused_and_changes_nothing() {
    let mut crowd = crowd_on(&map_of(FIELD), 1);
    let ids = block(&mut crowd, [10.0, 10.0], 22, |agent| agent);
    let taken = crowd.add_group(Group::social(), [ids[20]]).unwrap();
    crowd.remove(ids[21]).unwrap();
    let before = crowd.snapshot();
    for (group, members, message) in [
        (Group::flock(), &[][..], "it has no member"),
        (Group::flock(), &[ids[0], ids[21]], "agent 21 is not in this crowd"),
        (Group::flock(), &[ids[0], ids[20]], "agent 20 is already in a group"),
        (Group::flock(), &[ids[0], ids[0]], "agent 0 is already in a group"),
        (Group::coherent(0.5, 99.0), &ids[..20], "a width of at least 0.8 and an area of at least 12.8"),
        (Group::coherent(5.0, 12.0), &ids[..20], "a width of at least 0.8 and an area of at least 12.8"),
        (Group::coherent(f64::NAN, 12.0), &ids[..2], "width must be from"),
        (Group::social(), &ids[..5], "from 1 to 4, not 5"),
        (Group::social_by(vec![vec![1.0; 2]; 3]), &ids[..3], "a row and a column for each member"),
        (Group::flock().go_to(Goal::wander()), &ids[..2], "cannot wander"),
        (Group::flock().go_to([-5.0, 0.0]), &ids[..2], "goal"),
        (Group::flock().urge(Urge::Cohesion(-1.0), 1.0), &ids[..2], "radius must be from"),
        (Group::formation(Formation::line()).facing([0.0, 0.0]), &ids[..2], "finite direction"),
    ] {
        let error = crowd.add_group(group, members.iter().copied()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(crowd.go_to(ids[20], [5.0, 5.0]), Err(CrowdError::InAGroup(ids[20])));
    assert!(crowd.snapshot() == before);
    crowd.leave(ids[20]).unwrap();
    assert_eq!(crowd.disband(taken), Err(CrowdError::NoSuchGroup(taken)));

    let tightest = crowd.add_group(Group::coherent(0.8, 12.8).go_to([50.0, 10.0]), ids[..20].to_vec()).unwrap();
    until_arrival(&mut crowd, tightest, 300.0, |_, _| {});
    crowd.disband(tightest).unwrap();
    assert!(crowd.agents().all(|agent| agent.group.is_none()));
}

#[test]
fn threads_kernels_and_snapshots_leave_the_hash_alone() {
    let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1).unwrap().level()).unwrap();
    let start = |threads: usize, kernel: Kernel| {
        let mut options = CrowdOptions::default();
        (options.threads, options.kernel) = (threads, kernel);
        let mut crowd = Crowd::new(&map, options).unwrap();
        let kinds = [
            Group::coherent(3.0, 12.0),
            Group::social(),
            Group::led(),
            Group::formation(Formation::wedge().rigid()),
            Group::formation(Formation::friends()),
            Group::flock(),
        ];
        for (cluster, index) in crowd.free_clusters(1000, 4, 0.25).unwrap().chunks(4).zip(0..) {
            let members = Vec::from_iter(cluster.iter().map(|&place| crowd.add(Agent::at(place).roam()).unwrap()));
            if let Some(kind) = kinds.get(index % 7) {
                crowd
                    .add_group(kind.clone().go_to(if index % 5 == 0 { Goal::stand() } else { Goal::roam() }), members)
                    .unwrap();
            }
        }
        crowd.add_flight(Flight::of(100)).unwrap();
        crowd
    };
    let mut first = start(1, Kernel::Vector);
    run(&mut first, 20.0);
    let mut resumed = crowd_on(&map, 9);
    resumed.restore(&first.snapshot()).unwrap();
    let mut other = start(3, Kernel::Plain);
    [(&mut first, 20.0), (&mut resumed, 20.0), (&mut other, 40.0)]
        .into_iter()
        .for_each(|(crowd, seconds)| run(crowd, seconds));
    assert_eq!([resumed.state_hash(), other.state_hash()], [first.state_hash(); 2]);
}
