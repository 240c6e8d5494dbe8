"""Rustdoc's types, written as Rust. What a caller cannot see is left out: private modules and arguments' names."""

from crates import Crate, Json, variant_of


class Syntax:
    def __init__(self, crate: Crate) -> None:
        self.crate = crate

    def path(self, path: Json) -> str:
        crate, *inside = self.crate.paths[str(path["id"])]["path"]
        if not inside:
            return crate
        *modules, name = inside
        if crate in ("std", "core", "alloc"):
            # Of the standard names, only these occur in several modules.
            prefix = f"{modules[0]}::" if modules[:1] in (["io"], ["fmt"]) else ""
        else:
            prefix = f"{crate}::"
        return prefix + name + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        match variant_of(arguments or "none"):
            case "none", _:
                return ""
            case "parenthesized", call:
                return f"({self.types(call['inputs'])}){self.output(call['output'])}"
            case "angle_bracketed", given:
                parts = [*map(self.argument, given["args"]), *map(self.constraint, given["constraints"])]
                return f"<{', '.join(parts)}>" if parts else ""
        raise ValueError(f"unknown arguments: {arguments}")

    def argument(self, argument: Json) -> str:
        match variant_of(argument):
            case "type", type:
                return self.type(type)
            case "lifetime", name:
                return name
            case "const", constant:
                return constant["expr"]
        raise ValueError(f"unknown argument: {argument}")

    def constraint(self, constraint: Json) -> str:
        kind, binding = variant_of(constraint["binding"])
        return constraint["name"] + (
            f" = {self.argument(binding)}" if kind == "equality" else f": {self.bounds(binding)}"
        )

    def bound(self, bound: Json) -> str:
        match variant_of(bound):
            case "trait_bound", trait:
                return "?" * (trait["modifier"] == "maybe") + self.path(trait["trait"])
            case "outlives", lifetime:
                return lifetime
            case "use", captures:
                return f"use<{', '.join(variant_of(capture)[1] for capture in captures)}>"
        raise ValueError(f"unknown bound: {bound}")

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(sorted(map(self.bound, bounds)))

    def types(self, types: list[Json]) -> str:
        return ", ".join(map(self.type, types))

    def type(self, type: Json) -> str:
        match variant_of(type):
            case "resolved_path", path:
                return self.path(path)
            case (("generic" | "primitive"), name):
                return name
            case "tuple", parts:
                return f"({self.types(parts)}{',' * (len(parts) == 1)})"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                lifetime = f"{reference['lifetime']} " if reference["lifetime"] else ""
                return f"&{lifetime}{'mut ' * reference['is_mutable']}{self.type(reference['type'])}"
            case "raw_pointer", pointer:
                return f"*{'mut' if pointer['is_mutable'] else 'const'} {self.type(pointer['type'])}"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dynamic:
                traits = sorted(self.path(entry["trait"]) for entry in dynamic["traits"])
                return "dyn " + " + ".join(filter(None, [*traits, dynamic["lifetime"]]))
            case "function_pointer", function:
                return f"fn{self.signature(function['sig'])}"
            case "qualified_path", member:
                return f"{self.type(member['self_type'])}::{member['name']}"
        raise ValueError(f"unknown type: {type}")

    def output(self, type: Json) -> str:
        return f" -> {self.type(type)}" if type else ""

    def signature(self, signature: Json) -> str:
        inputs = ["self: " * (name == "self") + self.type(type) for name, type in signature["inputs"]]
        return f"({', '.join(inputs)}){self.output(signature['output'])}"

    def parameters(self, generics: Json) -> str:
        """`<…>`, without the bounds."""
        names = []
        for parameter in generics["params"]:
            kind, details = variant_of(parameter["kind"])
            if kind == "const":
                names.append(f"const {parameter['name']}: {self.type(details['type'])}")
            elif not details.get("is_synthetic"):
                names.append(
                    parameter["name"] + (f" = {self.type(details['default'])}" if details.get("default") else "")
                )
        return f"<{', '.join(names)}>" if names else ""

    def conditions(self, generics: Json) -> str:
        """` where …`, with every bound, wherever it was written."""
        conditions = []
        for parameter in generics["params"]:
            _, details = variant_of(parameter["kind"])
            if not details.get("is_synthetic"):
                bounds = [*map(self.bound, details.get("bounds", [])), *details.get("outlives", [])]
                conditions += [f"{parameter['name']}: {bound}" for bound in bounds]
        for predicate in generics["where_predicates"]:
            match variant_of(predicate):
                case "bound_predicate", bounded:
                    conditions += [f"{self.type(bounded['type'])}: {self.bound(bound)}" for bound in bounded["bounds"]]
                case "lifetime_predicate", bounded:
                    conditions += [f"{bounded['lifetime']}: {bound}" for bound in bounded["outlives"]]
                case _:
                    raise ValueError(f"unknown condition: {predicate}")
        return f" where {', '.join(sorted(conditions))}" if conditions else ""
