"""What a Rust program can name in a crate."""

from collections.abc import Iterator

from crates import Crate, Json, variant_of
from listing import Listing
from rust_syntax import Syntax

# The compiler implements these, and a stable program cannot name them.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
# Their types are in our signatures, so a program needs the same version of them.
PUBLIC_DEPENDENCIES = {"bevy", "glam", "serde"}


def listing(crates: list[Crate]) -> Listing:
    return {line for crate in crates for line in Items(crate).lines()}


def manifest_listing(packages: list[Json]) -> Listing:
    lines = set()
    for package in packages:
        name, features = package["name"], package["features"]
        lines |= {f"{name}: feature {feature}" for feature in features}
        lines |= {f"{name}: feature {feature} is on by default" for feature in features.get("default", [])}
        for dependency in package["dependencies"]:
            if dependency["name"] in PUBLIC_DEPENDENCIES and dependency["kind"] is None:
                lines.add(f"cmm: {dependency['name']} {compatible_version(dependency['req'])}")
    return lines


def compatible_version(requirement: str) -> str:
    numbers = requirement.lstrip("^=~").split(".")
    return ".".join(numbers[: 2 if numbers[0] == "0" else 1])


def ids_in(value: Json) -> Iterator[int]:
    """The items that a type mentions."""
    if isinstance(value, dict):
        yield from [value["id"]] if "id" in value else []
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from ids_in(part)


class Items:
    def __init__(self, crate: Crate) -> None:
        self.crate = crate
        self.syntax = Syntax(crate)
        self.exports = list(self.exports_of(crate.root, crate.name))
        self.exported_ids = {id for _, id in self.exports}

    def exports_of(self, module: Json, prefix: str) -> Iterator[tuple[str, int]]:
        for item in self.crate.items(module["inner"]["module"]["items"]):
            if item["visibility"] != "public":
                continue
            use = item["inner"].get("use")
            if use and use["is_glob"]:
                yield from self.exports_of(self.crate.index[str(use["id"])], prefix)
                continue
            name, id = (use["name"], use["id"]) if use else (item["name"], item["id"])
            yield f"{prefix}::{name}", id
            for target in self.crate.items([id]):
                if "module" in target["inner"]:
                    yield from self.exports_of(target, f"{prefix}::{name}")

    def lines(self) -> Iterator[str]:
        for path, id in self.exports:
            if str(id) in self.crate.index:
                yield from self.item(path, self.crate.index[str(id)])
            else:
                yield f"{path}: use {self.syntax.path({'id': id, 'args': None})}"

    def item(self, path: str, item: Json) -> Iterator[str]:
        syntax = self.syntax
        kind, inner = variant_of(item["inner"])
        match kind:
            case "module" | "macro":
                yield f"{path}: {kind}"
            case "function":
                yield from self.function(path, inner)
            case "constant" | "assoc_const":
                yield f"{path}: const {syntax.type(inner['type'])}"
            case "static":
                yield f"{path}: static {syntax.type(inner['type'])}"
            case "type_alias" | "assoc_type":
                value = f" = {syntax.type(inner['type'])}" if inner["type"] else ""
                bounds = f": {syntax.bounds(inner['bounds'])}" if inner.get("bounds") else ""
                yield f"{path}: type{self.generics(inner)}{bounds}{value}"
            case "struct":
                yield f"{path}: struct{self.generics(inner)}"
                yield from self.fields(path, item, inner["kind"])
                yield from self.implementations(path, inner["impls"])
            case "enum":
                yield f"{path}: enum{self.generics(inner)}"
                yield from self.variants(path, item, inner)
                yield from self.implementations(path, inner["impls"])
            case "trait":
                yield from self.trait(path, inner)
            case _:
                raise ValueError(f"{path} is an unknown kind of item: {kind}")

    def generics(self, inner: Json) -> str:
        return self.syntax.parameters(inner["generics"]) + self.syntax.conditions(inner["generics"])

    def function(self, path: str, function: Json) -> Iterator[str]:
        header, generics, syntax = function["header"], function["generics"], self.syntax
        keywords = "async " * header["is_async"] + "unsafe " * header["is_unsafe"]
        shape = syntax.parameters(generics) + syntax.signature(function["sig"]) + syntax.conditions(generics)
        yield f"{path}: {keywords}fn{shape}"
        if header["is_const"]:
            yield f"{path}: can be called in a constant"

    def fields(self, path: str, owner: Json, shape: Json) -> Iterator[str]:
        kind, content = variant_of(shape)
        ids = content["fields"] if isinstance(content, dict) else content or []
        # A variant's fields have no visibility of their own.
        visible = "default" if "variant" in owner["inner"] else "public"
        fields = [field for field in self.crate.items(ids) if field["visibility"] == visible]
        for field in fields:
            yield f"{path}.{field['name']}: {self.syntax.type(field['inner']['struct_field'])}"
        has_hidden = len(fields) < len(ids) or isinstance(content, dict) and content["has_stripped_fields"]
        if not has_hidden and "non_exhaustive" not in owner["attrs"]:
            names = ", ".join(sorted(field["name"] for field in fields))
            literal = "no fields" if content is None else f"({names})" if kind == "tuple" else f"{{{names}}}"
            yield f"{path}: has exactly {literal}"

    def variants(self, path: str, item: Json, enum: Json) -> Iterator[str]:
        variants = list(self.crate.items(enum["variants"]))
        for variant in variants:
            inner = variant["inner"]["variant"]
            yield f"{path}::{variant['name']}: variant"
            yield from self.fields(f"{path}::{variant['name']}", variant, inner["kind"])
            if inner["discriminant"]:
                yield f"{path}::{variant['name']}: equals {inner['discriminant']['value']}"
        if "non_exhaustive" not in item["attrs"] and not enum["has_stripped_variants"]:
            yield f"{path}: has exactly {' | '.join(variant['name'] for variant in variants)}"

    def trait(self, path: str, trait: Json) -> Iterator[str]:
        owner = f"{path}: trait"
        yield owner
        supertraits = self.syntax.bounds(trait["bounds"])
        yield f"{path}: {'unsafe ' * trait['is_unsafe']}trait{self.generics(trait)} of [{supertraits}]"
        if trait["is_dyn_compatible"]:
            yield f"{path}: can be dyn"
        for member in self.crate.items(trait["items"]):
            yield from self.item(f"{path}::{member['name']}", member)
            kind, inner = variant_of(member["inner"])
            if not inner[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]]:
                yield f"{owner} requires {member['name']}"
        yield from self.implementations(path, trait["implementations"])

    def implementations(self, path: str, ids: list[int | None]) -> Iterator[str]:
        for block in (item["inner"]["impl"] for item in self.crate.items(ids)):
            if block["trait"] is None:
                # A method of `impl<T: Copy> Type<T>` needs what its block needs.
                conditions = self.syntax.conditions(block["generics"])
                for member in self.crate.items(block["items"]):
                    if member["visibility"] == "public":
                        yield from (line + conditions for line in self.item(f"{path}::{member['name']}", member))
            elif self.is_promised(block):
                trait, type = self.syntax.path(block["trait"]), self.syntax.type(block["for"])
                header = f"{path}: impl {trait} for {type}{self.syntax.conditions(block['generics'])}"
                yield header
                for member in self.crate.items(block["items"]):
                    if associated := member["inner"].get("assoc_type"):
                        yield f"{header}, with {member['name']} = {self.syntax.type(associated['type'])}"

    def is_promised(self, block: Json) -> bool:
        """A blanket implementation follows from the others, and one of a private type cannot be used."""
        if block["blanket_impl"] or block["is_negative"]:
            return False
        own_ids = {id for id in ids_in([block["trait"], block["for"]]) if self.is_own(id)}
        return own_ids <= self.exported_ids and self.syntax.path(block["trait"]) not in UNSTABLE_TRAITS

    def is_own(self, id: int) -> bool:
        return str(id) not in self.crate.paths or self.crate.paths[str(id)]["crate_id"] == 0
