"""Levels from shapely."""

import os
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import shapely
from shapely.geometry.base import BaseGeometry, BaseMultipartGeometry

from ._native import Error, Map, bake_file, bake_rings

Shapes: TypeAlias = BaseGeometry | Iterable[BaseGeometry | None] | None
Ring = list[list[float]]


def _parts(shapes: Shapes) -> Iterator[BaseGeometry]:
    if isinstance(shapes, BaseMultipartGeometry):
        yield from _parts(shapes.geoms)
    elif isinstance(shapes, BaseGeometry):
        yield from [] if shapes.is_empty else [shapes]
    elif isinstance(shapes, Iterable) and not isinstance(shapes, str):
        for shape in shapes:
            yield from _parts(shape)
    elif shapes is not None:
        raise TypeError(f"expected shapely geometry, not {type(shapes).__name__}")


def bake(level: Shapes | str | os.PathLike[str], obstacles: Shapes = None) -> Map:
    """Bakes a level file, or walkable shapely polygons less some obstacles. Lines are thin walls."""
    if isinstance(level, str | os.PathLike):
        if obstacles is not None:
            raise Error("`obstacles` go with shapely geometry, and not with a file")
        return bake_file(level)
    polygons: tuple[list[list[Ring]], list[list[Ring]]] = ([], [])
    walls: list[Ring] = []
    for shapes, own in zip((level, obstacles), polygons, strict=True):
        for part in _parts(shapes):
            if isinstance(part, shapely.Polygon):
                own.append([shapely.get_coordinates(ring).tolist() for ring in (part.exterior, *part.interiors)])
            elif isinstance(part, shapely.LineString):
                walls.append(shapely.get_coordinates(part).tolist())
    return bake_rings(*polygons, walls)
