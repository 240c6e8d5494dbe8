"""What a C program can name. A test of cmm-capi holds the header to the library's source."""

import re
from collections.abc import Iterator

from listing import ROOT, Listing

HEADER = ROOT / "bindings" / "cmm-capi" / "include" / "cmm.h"


def listing(header: str) -> Listing:
    code = re.sub(r"//.*|#ifdef __cplusplus[\s\S]*?#endif.*", "", header)
    lines = {
        f"#define {name} {value.strip()}" for name, value in re.findall(r"^#define (\w+) (.+)", code, re.MULTILINE)
    }
    code = " ".join(re.sub(r"^#.*", "", code, flags=re.MULTILINE).split())
    for declaration in re.findall(r"(?:[^;{]|\{[^}]*\})+", code):
        lines.update(describe(declaration.strip()))
    return lines


def describe(declaration: str) -> Iterator[str]:
    if enum := re.fullmatch(r"typedef enum \w+ \{(.*)\} (\w+)", declaration):
        values = re.findall(r"(\w+) = (-?\w+)", enum[1])
        if len(values) != enum[1].count(","):
            raise ValueError(f"each value needs its number: {declaration}")
        yield from (f"enum {enum[2]}: {name} = {number}" for name, number in values)
    elif function := re.fullmatch(r"([\w *]+)\(([^()]*)\)", declaration):
        types = [re.sub(r"(?<=[ *])\w+$", "", parameter.strip()).strip() for parameter in function[2].split(",")]
        yield f"{function[1]}({', '.join(types)})"
    else:
        # A struct is one line, as its size and the order of its fields are compiled into the caller.
        yield declaration
