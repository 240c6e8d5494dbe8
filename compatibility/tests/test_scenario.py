import subprocess
import tempfile
from functools import cache
from pathlib import Path

import scenario_keys
from listing import Listing

from .changes import Changes
from .sample import documented

# The check reads serde's attributes and never runs it, so a derive that only allows them will do.
DERIVE = """
    extern crate proc_macro;
    use proc_macro::TokenStream;
    #[proc_macro_derive(Deserialize, attributes(serde))]
    pub fn derive(_: TokenStream) -> TokenStream { TokenStream::new() }
"""


@cache
def derive_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    command = ["rustc", "-", "--crate-type=proc-macro", "--crate-name=serde", f"--out-dir={folder.name}"]
    subprocess.run(command, input=DERIVE, text=True, check=True)
    return folder


def tearDownModule() -> None:
    derive_folder().cleanup()


class Scenario(Changes):
    source = """
        use serde::Deserialize;
        type Given<T> = Option<T>;
        #[derive(Deserialize)] struct File { seconds: f64, dt: Given<f64>, #[serde(default)] population: Vec<People> }
        #[derive(Deserialize)] struct People { count: Given<u32>, kind: Option<Kind>, speed: Option<Spread> }
        #[derive(Deserialize)] #[serde(rename_all = "kebab-case")]
        enum Kind { SingleFile, #[serde(alias = "square")] Box }
        #[derive(Deserialize)] #[serde(untagged)] enum Spread { Fixed(f32), Uniform { min: f32, max: f32 } }
    """

    def listing_of(self, source: str) -> Listing:
        [derive] = Path(derive_folder().name).glob("*serde*")
        nested = f"mod scenario {{ mod file {{ {source} }} }}"
        return scenario_keys.listing([documented("cmm_study", nested, f"--extern=serde={derive}")])

    def test_a_key_or_a_word_that_goes_is_a_break(self) -> None:
        self.assert_breaks("count:", "number:", "scenario.population[].count")
        self.assert_breaks("dt:", '#[serde(rename = "step")] dt:', "scenario.dt")
        self.assert_breaks("SingleFile,", "", '"single-file"')
        self.assert_breaks('#[serde(alias = "square")]', "", '"square"')

    def test_a_key_that_takes_less_is_a_break(self) -> None:
        self.assert_breaks("seconds: f64", "seconds: u32", "scenario.seconds accepts a fraction")
        self.assert_breaks("Fixed(f32),", "", "speed accepts a fraction")
        self.assert_breaks("max: f32", "max: f32, step: f32", "speed{max, min}")

    def test_a_key_that_becomes_necessary_is_a_break(self) -> None:
        self.assert_breaks("#[serde(default)]", "", "scenario requires population")
        self.assert_breaks("count:", "name: String, count:", "scenario.population[] requires name")

    def test_additions_and_private_changes_pass(self) -> None:
        self.assert_passes("count: Given<u32>", "name: Given<String>, count: Given<f64>")
        self.assert_passes("seconds: f64", "seconds: Given<f64>")
        self.assert_passes("dt:", '#[serde(alias = "dt")] step:')
        self.assert_passes("People", "Population")
        self.assert_passes("type Given", "mod stored { struct File; enum Kind {} } type Given")

    def test_an_unknown_setting_is_an_error(self) -> None:
        with self.assertRaisesRegex(ValueError, "skip"):
            self.compare("dt:", "#[serde(skip)] dt:")
