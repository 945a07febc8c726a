"""The fields of the model file, with the type and range of each."""

from typing import Annotated, Literal

import msgspec

from gaintree.algorithms import AlgorithmName, LossName, MissingValues
from gaintree.data.schema import Kind, Spelling, Unit, Value

FORMAT, VERSION = "gaintree", 2

Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
HEAVIEST = 2.0**60
Weight = Annotated[float, msgspec.Meta(ge=0, le=HEAVIEST)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Threshold = float | Literal["-inf", "inf"]


class Stamp(msgspec.Struct):
    format: str
    version: int


class FeatureRecord(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    categories: tuple[Value, ...] = ()
    spelling: Spelling | None = None
    had_missing: bool = False
    variants: dict[str, Value | None] = {}
    markers: tuple[str, ...] = ()
    unit: Unit | None = None
    ceiling: Annotated[float, msgspec.Meta(ge=0)] | None = None
    first_year: Annotated[int, msgspec.Meta(ge=1, le=9999)] | None = None


class _TargetRecord(
    msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"
):
    name: str


class QuantityRecord(_TargetRecord, tag="quantity"):
    loss: LossName
    exposure: str | None = None
    unit: str = ""
    spelling: Spelling | None = None
    markers: tuple[str, ...] = ()


class ClassRecord(_TargetRecord, tag="class"):
    classes: tuple[Value, ...]
    costs: list[list[Weight]] | None = None
    laplace: bool = False
    counted: bool = True
    event: Value | None = None
    event_named: bool = False
    variants: dict[str, Value | None] = {}
    markers: tuple[str, ...] = ()


class NodeRecord(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    id: Index
    weight: Weight
    stats: list[float]
    share: Share
    categories: list[Index] = []
    feature: Index | None = None
    threshold: Threshold | None = None
    children: list[Index] = []
    prior: list[float] = []


class FileRecord(Stamp, forbid_unknown_fields=True):
    algorithm: AlgorithmName | None
    options: dict[str, Value | dict[str, Literal[-1, 1]] | None]
    target: ClassRecord | QuantityRecord
    missing: MissingValues | None
    header: tuple[str, ...]
    columns: tuple[str, ...]
    features: list[FeatureRecord]
    next_id: Index
    nodes: list[NodeRecord]
    chosen_price: Annotated[float, msgspec.Meta(ge=0)] | None = None
    edits: list[str] = []
    broken: list[str] = []


class InconsistentError(Exception):
    """The fields of a file, each of the right type, do not make a model."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InconsistentError(otherwise)
