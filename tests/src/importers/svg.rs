use super::*;

fn plan(content: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40" width="400" height="400">{content}</svg>"#)
}

#[test]
fn a_plan_blocks_where_a_browser_paints_it_dark() {
    let gradient = |colour| {
        format!(
            r##"<linearGradient id="a"><stop stop-color="{colour}"/></linearGradient><radialGradient id="b" href="#a"/><rect width="5" height="4" fill="url(#b)"/><rect x="9" width="1" height="1"/>"##
        )
    };
    for (content, covered) in [
        (
            r##"<g id="walls"><rect id="a" width="2" height="3"/></g><use href="#a" x="9"/><rect x="20" width="1" height="1"/>"##,
            12.0,
        ),
        (r##"<defs><rect id="wall" width="2" height="3"/></defs><use href="#wall" transform="scale(2)"/>"##, 24.0),
        (
            r##"<symbol id="s" viewBox="0 0 1 1"><rect width="9" height="9"/></symbol><use href="#s" x="3" width="4" height="4"/>"##,
            16.0,
        ),
        (
            r#"<style>g>.w{fill:none;stroke:black;stroke-width:2!important}</style><g><path class="w" d="M5 5H15" style="stroke-width:9"/></g>"#,
            20.0,
        ),
        (
            r##"<clipPath id="c" clipPathUnits="objectBoundingBox"><path d="M0 0H1V1Z"/></clipPath><g clip-path="url(#c)"><rect x="2" width="6" height="4"/></g>"##,
            12.0,
        ),
        (r##"<rect width="9" height="9" fill="navy"/><rect x="1" y="1" width="7" height="7" fill="#ffe9a0"/>"##, 32.0),
        (
            r#"<path d="M1 1H3" transform="scale(5)" stroke="black" stroke-width="5" vector-effect="non-scaling-stroke"/>"#,
            5.0,
        ),
        (
            r#"<rect width="2" height="2"/><g visibility="hidden"><rect x="5" width="2" height="2"/><rect x="9" width="1" height="1" visibility="visible"/></g>"#,
            5.0,
        ),
        (
            r##"<style>svg{--paper:#fff}</style><rect width="9" height="1"/><rect width="1" height="1" fill="var(--paper)"/><rect x="2" width="1" height="1" style="fill:light-dark(#fff, #000)"/><rect x="4" width="1" height="1" fill="white" style="fill:what"/>"##,
            6.0,
        ),
        (
            r#"<g id="building"><rect id="room" width="9" height="9" fill="lightblue"/><rect width="9" height="1"/></g>"#,
            9.0,
        ),
        (
            r#"<rect x="5" y="5" width="4" height="4" fill="white" stroke="black" stroke-width="2" paint-order="stroke"/>"#,
            20.0,
        ),
        (
            r#"<mask id="m" fill="white"><rect x="5" y="5" width="4" height="4"/></mask><rect x="5" y="5" width="4" height="4" fill="none" stroke="black" stroke-width="2" mask="url(#m)"/>"#,
            12.0,
        ),
        (&gradient("#333"), 21.0),
        (&gradient("#eee"), 1.0),
    ] {
        let lost = 1600.0 - map_of(plan(content)).summary().walkable_area;
        assert!((lost - covered).abs() < 0.01, "{lost} and not {covered}: {content}");
    }
}

#[test]
fn a_door_stands_open_and_a_window_does_not() {
    let walls = r#"<path d="M20 0V10M20 14V40" stroke="black"/>"#;
    let pieces = |symbol: &str| {
        map_of(plan(&format!(r#"{walls}<g fill="none" stroke="black" stroke-width="0.05">{symbol}</g>"#)))
            .summary()
            .components
    };
    assert_eq!(pieces(r#"<path d="M20 10H24A4 4 0 0 1 20 14"/>"#), 1);
    assert_eq!(pieces(r#"<path d="M20 10H22M20 14H22"/><path d="M22 10A2 2 0 0 1 20 12A2 2 0 0 1 22 14"/>"#), 1);
    assert_eq!(pieces(r#"<path id="door-3" d="M20 10V14"/>"#), 1);
    assert_eq!(pieces(r#"<path d="M20 10V14"/>"#), 2);
    assert_eq!(pieces(r#"<path d="M20 10A3 3 0 0 1 20 14"/>"#), 2);
}

#[test]
fn a_label_is_read_in_the_stated_encoding_and_what_is_left_out_is_noted() {
    let content = r#"<g xmlns:i="urn:i" i:label="Stütze" display="none"><rect width="2" height="2"/></g><rect width="5" height="5"/><image/>"#;
    let text = latin1(&format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{}"#, plan(content)));
    assert_area(&map_with(&text, naming("Stütze")), 1596.0);
    assert_says(&text, "1 hidden shape of the plan left out: `Stütze`");
    assert_says(&text, "`image`");
}
