import c_header
from listing import Listing

from .changes import Changes


class C(Changes):
    source = c_header.HEADER.read_text(encoding="utf-8")

    def listing_of(self, source: str) -> Listing:
        return c_header.listing(source)

    def test_a_changed_function_is_a_break(self) -> None:
        self.assert_breaks("cmm_crowd_step(", "cmm_crowd_advance(", "cmm_crowd_step")
        self.assert_breaks("double seconds", "float seconds", "cmm_crowd_step")
        self.assert_breaks("double seconds", "double seconds, bool more", "cmm_crowd_step")
        self.assert_breaks("const char *door", "char *door", "cmm_crowd_set_door")

    def test_a_changed_layout_or_number_is_a_break(self) -> None:
        self.assert_breaks("double z;", "double z; double w;", "CmmPoint")
        self.assert_breaks("CMM_OUTSIDE = 6", "CMM_OUTSIDE = 60", "CMM_OUTSIDE")
        self.assert_breaks("CMM_MODEL_ORCA 2", "CMM_MODEL_ORCA 20", "CMM_MODEL_ORCA")

    def test_additions_and_new_names_for_parameters_pass(self) -> None:
        self.assert_passes("double seconds);", "double seconds);\nvoid cmm_more(void);\n#define CMM_MORE 1\n")
        self.assert_passes("CMM_OK = 0,", "CMM_OK = 0,\n  CMM_MORE = 99,")
        self.assert_passes("double seconds", "double dt")
