"""What a Python program can name. The package's tests hold `_native.pyi` to the compiled module."""

import ast
from collections.abc import Iterator
from pathlib import Path

from listing import ROOT, Listing

PACKAGE = ROOT / "bindings" / "cmm-py" / "python" / "cmm"


def sources(package: Path) -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8") for file in package.glob("*.py*") if file.suffix != ".pyc"}


def listing(modules: dict[str, str]) -> Listing:
    lines: Listing = set()
    for statement in ast.parse(modules["__init__"]).body:
        if isinstance(statement, ast.ImportFrom) and statement.level == 1 and statement.module:
            module = Module(modules[statement.module])
            for name in statement.names:
                lines.update(module.describe(f"cmm.{name.asname or name.name}", module.definitions[name.name]))
        elif isinstance(statement, ast.Assign) and name_of(statement) == "__all__":
            lines.update(f"cmm.{name} is in __all__" for name in ast.literal_eval(statement.value))
    return lines


def name_of(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return None


class Module(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        self.definitions = {name_of(statement): statement for statement in ast.parse(source).body}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        """Spells out a type alias, which a caller does not see."""
        definition = self.definitions.get(node.id)
        if isinstance(definition, ast.AnnAssign | ast.Assign) and definition.value:
            return self.visit(definition.value)
        return node

    def spelled(self, annotation: ast.expr | None) -> ast.expr:
        return self.visit(annotation) if annotation else ast.Name("Any")

    def describe(self, path: str, definition: ast.stmt) -> Iterator[str]:
        yield path
        match definition:
            case ast.FunctionDef():
                yield from self.function(path, definition)
            case ast.ClassDef():
                yield from self.members(path, definition)
            case ast.AnnAssign():
                yield f"{path} is {ast.unparse(self.spelled(definition.annotation))}"

    def members(self, path: str, definition: ast.ClassDef) -> Iterator[str]:
        yield from (f"{path} is a {ast.unparse(base)}" for base in definition.bases)
        for member in definition.body:
            name = name_of(member)
            if name and (name.endswith("__") or not name.startswith("_")):
                yield from self.describe(f"{path}.{name}", member)
        # A dataclass takes its fields as arguments.
        for position, field in enumerate(member for member in definition.body if isinstance(member, ast.AnnAssign)):
            yield f"{path} takes {name_of(field)} at {position}"
            if field.value is None:
                yield f"{path} requires {name_of(field)}"

    def function(self, path: str, function: ast.FunctionDef) -> Iterator[str]:
        decorators = [ast.unparse(decorator) for decorator in function.decorator_list]
        result = ast.unparse(self.spelled(function.returns))
        yield f"{path} is a {' '.join(decorators) or 'function'} that gives {result}"
        arguments = function.args
        ordered = arguments.posonlyargs + arguments.args
        defaults = [None] * (len(ordered) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
        for argument, default in zip(ordered + arguments.kwonlyargs, defaults, strict=True):
            name = argument.arg
            if name in ("self", "cls"):
                continue
            if argument in ordered:
                yield f"{path} takes {name} at {ordered.index(argument)}"
            if argument not in arguments.posonlyargs:
                yield f"{path} takes {name} by name"
            yield f"{path} has {name} = {ast.unparse(default)}" if default else f"{path} requires {name}"
            yield from (f"{path} takes {name} as {type}" for type in alternatives(self.spelled(argument.annotation)))


def alternatives(annotation: ast.expr) -> list[str]:
    """The members of a union, each on its own, so that a union may grow."""
    match annotation:
        case ast.BinOp(op=ast.BitOr()):
            return alternatives(annotation.left) + alternatives(annotation.right)
        case ast.Subscript(value=ast.Name(id="Literal"), slice=ast.Tuple(elts=values)):
            return [ast.unparse(value) for value in values]
        case ast.Constant(value=str(quoted)):
            return alternatives(ast.parse(quoted, mode="eval").body)
    return [ast.unparse(annotation)]
