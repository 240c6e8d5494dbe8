//! Tables of demand, geographic places, and places that are off the ground.

use cmm_study::{Scenario, Simulation, StudyError};

use crate::scenarios::{Row, watch};

/// A block with a closed courtyard.
const BLOCK: &str =
    "wkt = 'POLYGON ((0 0, 60 0, 60 40, 0 40), (20 10, 40 10, 40 30, 20 30)) POLYGON ((23 13, 37 13, 37 27, 23 27))'\n";

fn with_table(table: impl AsRef<[u8]>, more: &str) -> Result<Scenario, StudyError> {
    let folder = tempfile::tempdir().unwrap();
    let places = "[places]\n'Säle' = [0, 0, 10, 40]\n'Bus, east' = [58, 0, 60, 10]\ntram = [58, 30, 60, 40]";
    let text = format!("{BLOCK}seconds = 400\n{places}\n[[population]]\ndemand = 'od.csv'\n{more}");
    std::fs::write(folder.path().join("od.csv"), table).unwrap();
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    Scenario::load(folder.path().join("a.toml"))
}

fn rows_of(table: impl AsRef<[u8]>, more: &str) -> Vec<Row> {
    // The files are gone, as they would be for a worker.
    let scenario = Scenario::from_bytes(&with_table(table, more).unwrap().to_bytes()).unwrap();
    watch(&scenario.with("seed", "1").unwrap(), |_| {}).1
}

const CLEAN: &str =
    "origin,destination,count,start,end\nSäle,\"Bus, east\",20,0,60\nSäle,tram,10.5,120,\nSäle,tram,9.5,150,210\n";

#[test]
fn people_come_at_the_tables_times_and_go_to_its_destinations() {
    let rows = rows_of(CLEAN, "");
    let count = |exit: &str, [from, until]: [f64; 2]| {
        rows.iter().filter(|row| row.names[1] == exit && (from..=until).contains(&row.times[1])).count()
    };
    let counts =
        [("Bus, east", [0.0, 30.0]), ("Bus, east", [30.0, 60.0]), ("tram", [120.0; 2]), ("tram", [150.0, 210.0])];
    assert_eq!(counts.map(|(exit, times)| count(exit, times)), [10, 10, 11, 9]);
    let present = rows_of(CLEAN, "present = true");
    assert!(
        present.iter().all(|row| row.times[0] == 0.0)
            && present.iter().filter(|row| row.times[1] == 120.0).count() == 11
    );
}

#[test]
fn a_table_as_spreadsheets_save_it_gives_the_same_run() {
    let utf16 =
        |text: &str| Vec::from_iter("\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes));
    let tables = [
        format!("\u{feff}{}\r\n,,,,\r\n", CLEAN.replace('\n', "\r\n")).into_bytes(),
        format!("\"Trips; Friday, late\",,,,\nfrom the survey\n,,,,\n{CLEAN}Total,,40,,\n").into_bytes(),
        "Event:,Cup final, evening\norigin,destination,count,from,to\nSäle,\"Bus, east\",20,0,60\nbus,,20\nSäle,tram,10.5,120\nSäle,tram,9.5,150,210\ntrams,,20\n,,40".into(),
        "sep=;\nFrom;To;People;Start (hh:mm);End time;Remark\nsäle;Bus, east;20;23:59;0:00:00;\"two\nlines\"\n Säle ; tram ;10,5;00:01\n\nSäle;tram;9,5;0:01:30;0:02:30".into(),
        "origin;destination;count;start;end\nSäle;Bus, east;20;22.00;22.01\nSäle;tram;10,5;22.02\nSäle;tram;9,5;22.02.30;22.03.30".into(),
        "origin;destination;count;start;end\nSäle;Bus, east;20;2024-02-29 23:59;2024-03-01 00:00\nSäle;tram;10,5;2024-03-01T00:01\nSäle;tram;9,5;150;210".into(),
        utf16("count\tdestination\torigin\tstart\tend\r\n20\tBus, east\tSäle\t9:00 PM\t9:01 PM\r\n10.5\ttram\tSäle\t9:02 PM\t\r\n9.5\ttram\tSäle\t9:02:30 PM\t9:03:30 PM\r\n"),
    ];
    let clean = rows_of(CLEAN, "");
    tables.into_iter().for_each(|table| assert_eq!(rows_of(table, ""), clean));
    for table in [
        "from,to,count,start\nSäle,tram,\"1,200\",900",
        "from;to;count;start\nSäle;tram;1.200;900",
        "from;to;count;start\nSäle;tram;1 200;900",
    ] {
        let mut simulation = Simulation::new(
            &with_table(table, "present = true").unwrap().with("places.Säle", "[0, 0, 19, 40]").unwrap(),
        )
        .unwrap();
        simulation.step().unwrap();
        assert_eq!(simulation.report().agents, 1200);
    }
}

#[test]
fn a_bad_row_gets_its_line_and_its_cause() {
    let header = "origin,destination,count,start,end\n\nSäle,tram,1,0,0\n";
    for (table, cause) in [
        (format!("{header}Säle,trem,1"), "line 4: the destination `trem` is no place; did you mean `tram`?"),
        (format!("{header}Säle,tram,#N/A\nSäle,tram,1"), "line 4: the count `#N/A`"),
        (format!("{header}Säle,tram,-1"), "line 4: the count `-1`"),
        (format!("{header}Säle,tram,1,25:61"), "line 4: the time `25:61`"),
        (format!("{header}Säle,tram,1,9,3"), "line 4: a trip needs an end"),
        (format!("{header}Säle,tram,1,2,3,4"), "line 4: there are more cells"),
        (format!("{header}Säle,tram,1e12"), "line 4: the table has more than the limit"),
        (format!("{header}Total,,3"), "line 4: the destination is empty, and this is no total"),
        (format!("{header},tram,1"), "line 4: the origin is empty"),
        ("origin,destination,count,count\n".into(), "line 1: the header has two columns `count`"),
        (format!("Trips\n{header}Säle,tram,x"), "line 5: the count `x`"),
        ("origin destination count\n".into(), "line 1: the table is empty, or has no commas"),
        ("origin,count\n".into(), "line 1: the header needs `destination`"),
        ("origin_x,origin_y,to,count\n500,5,tram,1".into(), "line 2: `500 5`: 500.00, 5.00 is outside the level"),
        (String::new(), "line 1: the table is empty"),
    ] {
        let error = with_table(&table, "").err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.contains(&format!("od.csv: {cause}"))), "{table}: {error:?}");
    }
}

#[test]
fn a_place_in_a_building_moves_to_the_street_and_not_into_the_courtyard() {
    let scenario = Scenario::parse(&format!(
        "{BLOCK}seconds = 99\n[[population]]\npositions = [[22.5, 20]]\nexits = [[37.5, 20]]"
    ))
    .unwrap();
    assert!(
        scenario.notes().len() == 2 && scenario.notes()[0].starts_with("line 5: 37.50, 20.00 has no room"),
        "{:?}",
        scenario.notes()
    );
    assert!(scenario.notes()[0].ends_with("to 40.20, 20.00") && scenario.notes()[1].ends_with("to 19.80, 20.00"));
    assert_eq!(watch(&scenario, |_| {}).0.exits[0].finished, 1);
    let closed_in = with_table("origin_x,origin_y,to,count\n30,20,tram,5", "").unwrap();
    assert!(closed_in.notes()[0].contains("is closed in") && watch(&closed_in, |_| {}).0.exits[0].finished == 5);
}

#[test]
fn people_start_only_where_they_can_reach_their_goal() {
    for start in [
        "",
        "area = [15, 5, 45, 35]",
        "area = [15, 5, 45, 35]\nlayout = 'lattice'",
        "rate = 50",
        "group = { size = 4 }",
    ] {
        let text = format!("{BLOCK}seconds = 200\n[[population]]\ncount = 200\nexits = [[59, 0, 60, 40]]\n{start}");
        let (report, _) = watch(&Scenario::parse(&text).unwrap(), |_| {});
        assert_eq!((report.agents, report.remaining, report.no_route), (200, 0, 0), "{start}");
    }
}

#[test]
fn every_kind_of_place_may_be_in_longitude_and_latitude() {
    // At 60° north a thousandth of a degree is 55.8 m east, and 111.4 m north.
    let text = "wkt = 'POLYGON ((25 60, 25.001 60, 25.001 60.0001, 25 60.0001))'\nlonlat = true\nseconds = 99
        [[population]]\npositions = [[25.0001, 60.00005]]\nspeed = 1\nexits = [[25.0009, 60, 25.001, 60.0001]]
        [[gate]]\nname = 'g'\nline = [[25.0005, 60], [25.0005, 60.0001]]\nservice = 10
        [[door]]\nname = 'd'\nline = [[25.0007, 60], [25.0007, 60.0001]]\nopen = false\nopens = [60]
        [[line]]\nname = 'l'\nline = [[25.0003, 60], [25.0003, 60.0001]]";
    let scenario = Scenario::parse(text).unwrap();
    let (report, rows) = watch(&scenario, |_| {});
    assert!((report.lines[0].first.unwrap() - 11.3).abs() < 0.3 && report.queues[0].served == 1, "{report:?}");
    assert!((44.6..46.5).contains(&rows[0].distance) && (rows[0].times[2] - 72.0).abs() < 0.7, "{rows:?}");
    let swapped = scenario.with("population.0.positions", "[[60.00005, 25.0001]]").err().unwrap().to_string();
    assert!(swapped.contains("line 5") && swapped.contains("the longitude comes first"), "{swapped}");
}

#[test]
fn the_reading_flags_are_keys() {
    let area = |keys: &str| {
        Scenario::parse(&format!("wkt = 'POLYGON ((0 0, 10 0, 10 10, 0 10))'\nseconds = 1\n{keys}")).unwrap()
    };
    assert_eq!(area("polygons = 'obstacles'\nmargin = 5").map().summary().walkable_area, 300.0);
    assert_eq!(
        area("polygons = 'obstacles'\nmargin = 5").with("margin", "1").unwrap().map().summary().walkable_area,
        44.0
    );
}
