import rust_items
from listing import Listing, breaks

from .changes import Changes
from .sample import documented


class Rust(Changes):
    source = """
        mod inner {
            #[derive(Clone)] pub struct Planner { cache: Vec<u8> }
            impl Planner { pub const fn path<T: Copy>(&self, radius: f64, tag: T) -> Option<u32> { None } }
            pub struct Scratch;
        }
        pub use inner::Planner;
        #[doc(hidden)] pub mod internal { pub use crate::inner::Scratch; }
        #[doc(hidden)] pub fn secret() {}
        pub fn bake(planner: &Planner) {}
        pub struct Point { pub x: f64 }
        #[non_exhaustive] pub struct Options { pub seed: u64 }
        pub enum End { Start, Goal }
        #[non_exhaustive] pub enum Event { Stuck(u32), #[non_exhaustive] Moved { by: f32 } }
        pub trait Force { fn push(&self); }
        pub const LIMIT: usize = 3;
    """

    def listing_of(self, source: str) -> Listing:
        return rust_items.listing([documented("sample", source)])

    def test_an_item_that_goes_is_a_break(self) -> None:
        self.assert_breaks("pub fn bake", "fn bake", "sample::bake")
        self.assert_breaks("pub fn bake", "#[doc(hidden)] pub fn bake", "sample::bake")
        self.assert_breaks("pub const fn path", "pub(crate) const fn path", "Planner::path")
        self.assert_breaks("pub seed", "seed", "Options.seed")
        self.assert_breaks("Stuck(u32),", "", "Event::Stuck")

    def test_a_changed_signature_is_a_break(self) -> None:
        self.assert_breaks("radius: f64", "radius: f32", "Planner::path")
        self.assert_breaks("Option<u32>", "Option<u64>", "Planner::path")
        self.assert_breaks("(&self, radius", "(&mut self, radius", "Planner::path")
        self.assert_breaks("T: Copy", "T: Copy + Send", "Planner::path")
        self.assert_breaks("const fn", "fn", "in a constant")
        self.assert_breaks("Stuck(u32)", "Stuck(u64)", "Event::Stuck.0")
        self.assert_breaks("LIMIT: usize", "LIMIT: u8", "LIMIT")

    def test_a_lost_trait_is_a_break(self) -> None:
        self.assert_breaks("#[derive(Clone)]", "", "impl Clone for sample::Planner")
        self.assert_breaks("Vec<u8>", "std::rc::Rc<u8>", "impl Send for sample::Planner")
        self.assert_breaks("Vec<u8>", "std::cell::Cell<u8>", "impl Sync for sample::Planner")

    def test_an_addition_to_what_is_exhaustive_is_a_break(self) -> None:
        self.assert_breaks("pub x: f64", "pub x: f64, pub y: f64", "Point: has exactly")
        self.assert_breaks("pub x: f64", "pub x: f64, y: f64", "Point: has exactly")
        self.assert_breaks("pub struct Point", "#[non_exhaustive] pub struct Point", "Point: has exactly")
        self.assert_breaks("Start, Goal", "Start, Goal, Middle", "End: has exactly")
        self.assert_breaks("Stuck(u32)", "Stuck(u32, u32)", "Stuck: has exactly")
        self.assert_breaks("fn push(&self);", "fn push(&self); fn pull(&self);", "requires pull")

    def test_other_additions_pass(self) -> None:
        self.assert_passes("pub fn bake", "pub fn more() {} pub const fn bake")
        self.assert_passes("pub seed: u64", "pub seed: u64, pub threads: u8")
        self.assert_passes("by: f32 }", "by: f32, to: f32 }, Arrived")
        self.assert_passes("fn push(&self);", "fn push(&self) {} fn pull(&self) {}")
        self.assert_passes("#[derive(Clone)]", "#[derive(Clone, Debug)]")

    def test_what_a_caller_cannot_see_may_change(self) -> None:
        self.assert_passes("inner", "elsewhere")
        self.assert_passes("radius", "size")
        self.assert_passes("cache: Vec<u8>", "table: String, more: u8")
        self.assert_passes("Scratch", "Room")
        self.assert_passes("secret()", "secret(key: u8)")

    def test_a_lost_feature_or_another_glam_is_a_break(self) -> None:
        def listing(features: list[str], glam: str) -> Listing:
            dependencies = [{"name": "glam", "kind": None, "req": glam}]
            package = {"name": "sample", "features": dict.fromkeys(features), "dependencies": dependencies}
            return rust_items.manifest_listing([package])

        released = listing(["svg"], "^0.34")
        self.assertEqual(breaks(released, listing(["svg", "dxf"], "^0.34.2")), [])
        self.assertEqual(len(breaks(released, listing([], "^0.35"))), 2)
