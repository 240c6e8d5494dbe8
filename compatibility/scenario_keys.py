"""The keys of a scenario and the values that they take, read from the types that serde fills."""

import re
from collections.abc import Iterator

from crates import Crate, Json, variant_of
from listing import Listing

ROOT_TYPE = ["cmm_study", "scenario", "file", "File"]
# Another of serde's settings could change the keys unseen, so it is an error until it is handled here.
KNOWN_SETTINGS = {"alias", "default", "deny_unknown_fields", "expecting", "rename", "rename_all", "untagged"}
WRAPPERS = {"Box", "Option", "Spanned"}


def listing(crates: list[Crate]) -> Listing:
    keys = Keys(crates)
    return set(keys.definition("scenario", *keys.find(ROOT_TYPE), ()))


def settings(item: Json, key: str) -> list[str]:
    """The values of one of serde's settings. One without a value gives an empty text."""
    attributes = [attribute.get("other", "") for attribute in item["attrs"] if isinstance(attribute, dict)]
    text = ",".join(attribute.removeprefix("#[serde") for attribute in attributes if attribute.startswith("#[serde"))
    found = re.findall(r'(\w+)(?:\s*=\s*"([^"]*)")?', text)
    if unknown := {name for name, _ in found} - KNOWN_SETTINGS:
        raise ValueError(f"`{item['name']}` has the serde settings {unknown}, which this check does not know")
    return [value for name, value in found if name == key]


def spellings(member: Json, owner: Json) -> list[str]:
    name = member["name"]
    if rules := settings(owner, "rename_all"):
        name = {"kebab-case": re.sub(r"(?<=.)(?=[A-Z])|_", "-", name).lower(), "lowercase": name.lower()}[rules[0]]
    return (settings(member, "rename") or [name]) + settings(member, "alias")


class Keys:
    def __init__(self, crates: list[Crate]) -> None:
        self.crates = {crate.name: crate for crate in crates}

    def find(self, path: list[str]) -> tuple[Crate, Json]:
        crate = self.crates[path[0]]
        for id, summary in crate.paths.items():
            if summary["path"] == path:
                return crate, crate.index[id]
        raise ValueError(f"there is no type {'::'.join(path)}")

    def resolve(self, crate: Crate, type: Json) -> tuple[str, list[Json], tuple[Crate, Json] | None]:
        """A named type's name, its arguments, and its definition if it is ours."""
        path = type["resolved_path"]
        full_path = crate.paths[str(path["id"])]["path"]
        arguments = [argument["type"] for argument in path["args"]["angle_bracketed"]["args"]] if path["args"] else []
        return full_path[-1], arguments, self.find(full_path) if full_path[0] in self.crates else None

    def expanded(self, crate: Crate, type: Json) -> Json:
        """What a type alias stands for."""
        if "resolved_path" in type:
            _, arguments, definition = self.resolve(crate, type)
            if definition and (alias := definition[1]["inner"].get("type_alias")):
                names = [parameter["name"] for parameter in alias["generics"]["params"]]
                return self.expanded(crate, substituted(alias["type"], dict(zip(names, arguments, strict=True))))
        return type

    def value(self, key: str, crate: Crate, type: Json, enclosing: tuple[str, ...]) -> Iterator[str]:
        type = self.expanded(crate, type)
        match variant_of(type):
            case "primitive", name:
                yield from (f"{key} accepts {kind}" for kind in kinds_of(name))
                return
            case "array", array:
                yield from self.value(f"{key}[{array['len']}]", crate, array["type"], enclosing)
                return
        name, arguments, definition = self.resolve(crate, type)
        if definition and name in enclosing:
            yield f"{key} accepts what its parent does"
        elif definition:
            yield from self.definition(key, *definition, (*enclosing, name))
        elif name == "String":
            yield f"{key} accepts text"
        else:
            suffix = "" if name in WRAPPERS else {"Vec": "[]", "BTreeMap": ".*"}[name]
            yield from self.value(key + suffix, crate, arguments[-1], enclosing)

    def definition(self, key: str, crate: Crate, item: Json, enclosing: tuple[str, ...]) -> Iterator[str]:
        if struct := item["inner"].get("struct"):
            yield from self.table(key, crate, item, struct["kind"]["plain"]["fields"], enclosing)
            return
        for variant in crate.items(item["inner"]["enum"]["variants"]):
            match variant_of(variant["inner"]["variant"]["kind"]), bool(settings(item, "untagged")):
                case ("plain", _), False:
                    yield from (f'{key} accepts "{word}"' for word in spellings(variant, item))
                case ("tuple", [id]), True:
                    yield from self.value(key, crate, crate.index[str(id)]["inner"]["struct_field"], enclosing)
                case ("struct", shape), True:
                    # Such tables are told apart by the keys that they need.
                    needed = [field for field in crate.items(shape["fields"]) if self.is_needed(crate, field, variant)]
                    label = ", ".join(sorted(spellings(field, variant)[0] for field in needed))
                    yield from self.table(f"{key}{{{label}}}", crate, variant, shape["fields"], enclosing)
                case _:
                    raise ValueError(f"{key}: this check does not know how `{variant['name']}` is written")

    def table(self, key: str, crate: Crate, owner: Json, ids: Json, enclosing: tuple[str, ...]) -> Iterator[str]:
        yield key
        for field in crate.items(ids):
            names = spellings(field, owner)
            if self.is_needed(crate, field, owner):
                yield f"{key} requires {names[0]}"
            for name in names:
                yield from self.value(f"{key}.{name}", crate, field["inner"]["struct_field"], enclosing)

    def is_needed(self, crate: Crate, field: Json, owner: Json) -> bool:
        type = self.expanded(crate, field["inner"]["struct_field"])
        is_option = "resolved_path" in type and self.resolve(crate, type)[0] == "Option"
        return not (is_option or settings(field, "default") or settings(owner, "default"))


def substituted(type: Json, arguments: dict[str, Json]) -> Json:
    if isinstance(type, list):
        return [substituted(part, arguments) for part in type]
    if isinstance(type, dict):
        return (
            arguments[type["generic"]]
            if "generic" in type
            else {key: substituted(part, arguments) for key, part in type.items()}
        )
    return type


def kinds_of(primitive: str) -> list[str]:
    """A wider type gives all that a narrower one does."""
    if primitive == "bool":
        return ["true or false"]
    kinds = ["a count"]
    if primitive[0] == "f" or primitive[1:] not in ("8", "16"):
        kinds.append("a large count")
    return kinds + ["a negative number"] * (primitive[0] != "u") + ["a fraction"] * (primitive[0] == "f")
