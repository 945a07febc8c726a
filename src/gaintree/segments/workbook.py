"""The committee's pack as a workbook, whose figures are numbers and whose charts are its own."""

import io
import math
import struct
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.cells import cell_len
from xlsxwriter import Workbook

from gaintree.draw.canvas import INK, LINE, MUTED, PAPER, RULE, tint
from gaintree.draw.picture import render
from gaintree.segments.charts import NEW, TRAINING

if TYPE_CHECKING:
    from gaintree.segments.report import Segments

_LONGEST_CELL, _MOST_ROWS, _TALLEST_ROW = 32_767, 1_048_576, 409
_LINE_HEIGHT, _RULE_WIDTH, _TEXT_WIDTH, _PICTURE_WIDTH = 13.5, 58, 130, 980
_HEADER_ROW, _A4 = 2, 9
_SHARE, _SCORE = "0.0%", "0.000"
_COMPARED = ["node", "rule", "new_rows", "share", "new_share", "psi", "rate", "new_rate", "mark"]
# Pictures and charts keep their size, whatever a program makes of the columns' widths.
_FIXED = {"object_position": 3}
_FONT = {"font_name": "Arial", "font_size": 10}
_TITLE = {"bold": True, "font_size": 16, "font_color": TRAINING}
_HEADER = {"bold": True, "font_color": PAPER, "bg_color": TRAINING, "text_wrap": True}
_CELL = {"bottom": 1, "bottom_color": LINE}
_WRAPPED = {"text_wrap": True, "align": "left"}
_AXIS = {"line": {"color": LINE}, "num_font": {"color": MUTED}}
_GRID = {"major_gridlines": {"visible": True, "line": {"color": RULE}}}
_AXIS_NAME = {"name_font": {"bold": False, "color": MUTED}}


class _Column(NamedTuple):
    heading: str
    cells: Sequence[Any]
    number_format: str | None = None
    """None for text."""
    width: int = 11


def pack_workbook(segments: "Segments") -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_format_properties": _FONT}) as book:
        _Pack(book, segments).write()
    return file.getvalue()


class _Sheet:
    """A worksheet to which text is only ever written as text."""

    def __init__(self, book: Any, name: str, title: str) -> None:
        self._book, self.name, self.cells = book, name, book.add_worksheet(name)
        self._formats: dict[str, Any] = {}
        self.cells.hide_gridlines(2)
        self.cells.set_default_row(15.75)
        self.cells.set_landscape()
        self.cells.set_paper(_A4)
        self.cells.set_margins(0.5, 0.5, 0.5, 0.7)
        self.cells.fit_to_pages(1, 0)
        self.cells.set_footer("&L&A&R&P / &N")
        self.cells.set_row(0, 28)
        self.put(0, 0, title, _TITLE)

    def put(self, row: int, column: int, value: Any, style: dict[str, Any]) -> None:
        look = self._format(style)
        if value is None:
            self.cells.write_blank(row, column, None, look)
        elif not isinstance(value, str):
            self.cells.write_number(row, column, value, look)
        elif value.startswith("<r>"):  # XlsxWriter would take it for markup of its own
            self.cells.write_rich_string(row, column, "<", "r", value[2:_LONGEST_CELL], look)
        else:
            self.cells.write_string(row, column, value, look)

    def table(self, columns: Sequence[_Column], marks: Sequence[str | None] = ()) -> None:
        self.cells.set_row(_HEADER_ROW, 2 * _LINE_HEIGHT + 4)
        self.cells.repeat_rows(_HEADER_ROW)
        fills = {"reversed": {"bg_color": tint(NEW, 0.82)}, "small": {"font_color": MUTED}}
        for at, column in enumerate(columns):
            style: dict[str, Any] = {"num_format": column.number_format, "align": "right"}
            style = style if column.number_format else _WRAPPED | {"indent": 1}
            self.cells.set_column(at, at, column.width)
            self.put(_HEADER_ROW, at, column.heading, style | _HEADER)
            for row, cell in enumerate(column.cells):
                fill = fills.get(marks[row] or "", {}) if marks else {}
                self.put(_HEADER_ROW + 1 + row, at, cell, _CELL | style | fill)
        texts = [column for column in columns if not column.number_format]
        for row in range(len(columns[0].cells)):
            n_lines = max((_n_lines(c.cells[row] or "", c.width) for c in texts), default=1)
            self.cells.set_row(_HEADER_ROW + 1 + row, min(n_lines * _LINE_HEIGHT + 5, _TALLEST_ROW))

    def paragraphs(self, row: int, texts: Sequence[str], colour: str = INK) -> int:
        """Write each line in a cell of its own, and return the next free row."""
        for line in (line for text in texts for line in textwrap.wrap(text, _TEXT_WIDTH)):
            self.put(row, 0, line, {"font_color": colour})
            row += 1
        return row

    def span(self, column: int, n_rows: int) -> list[Any]:
        """Return a column of the table, as a chart refers to it."""
        return [self.name, _HEADER_ROW + 1, column, _HEADER_ROW + n_rows, column]

    def _format(self, style: dict[str, Any]) -> Any:
        if (key := repr(style)) not in self._formats:
            base = _FONT | {"font_color": INK, "valign": "vcenter"}
            self._formats[key] = self._book.add_format(base | style)
        return self._formats[key]


def _n_lines(text: str, width: int) -> int:
    return max(math.ceil(cell_len(text) / (width - 2)), 1)


class _Pack:
    def __init__(self, book: Any, segments: "Segments") -> None:
        self._book, self._segments = book, segments
        self._figures, self._words = segments.figures, segments.words
        self._frame = segments.to_frame().rename(lambda name: name.replace("mean", "rate"))
        rows = self._frame.select("^(new_)?rows$").to_numpy()
        self._count_format = "#,##0.0" if (abs(rows - rows.round()) > 0.01).any() else "#,##0"
        self._rate_format = self._format_of_rates()

    def write(self) -> None:
        summary = _Sheet(self._book, "Summary", self._segments.title)
        rates = self._rates_chart(*self._segment_sheets())
        self._tree_sheet()
        names, values = zip(*self._words.settings(), strict=True)
        _Sheet(self._book, "Settings", "Settings").table(
            [_Column("Setting", names, width=24), _Column("Value", values, width=100)]
        )
        self._sql_sheet()
        self._fill_summary(
            summary, [self._gains_chart(), rates] if self._figures.gains else [rates]
        )

    def _format_of_rates(self) -> str:
        model = self._figures.model
        if model.target.classes or model.quantity_values.target.unit == "%":
            return "0.00%"
        spread = float(model.quantity_values.spreads[0]) or 1
        decimals = min(max(2 - math.floor(math.log10(spread)), 0), 15)
        return f"#,##0.{'0' * decimals}".rstrip(".")

    def _fill_summary(self, sheet: _Sheet, charts: Sequence[Any]) -> None:
        segments, figures = self._segments, self._figures
        tallies = list(filter(None, [figures.training, figures.later]))
        rates = [tally.overall_rate if tally.is_labelled else None for tally in tallies]
        columns = [
            _Column("", ["Training", "New"], width=14),
            _Column("Rows", [tally.rows.sum() for tally in tallies], self._count_format, 14),
            _Column(self._words.measure.capitalize(), rates, self._rate_format, 14),
            _Column("Gini", [segments.gini, segments.new_gini], _SCORE, 14),
            _Column("KS", [segments.ks, segments.new_ks], _SCORE, 14),
        ]
        if figures.later:
            columns.append(_Column("PSI", [None, segments.psi], _SCORE, 14))
        sheet.table([column._replace(cells=column.cells[: len(tallies)]) for column in columns])
        row = sheet.paragraphs(_HEADER_ROW + len(tallies) + 2, self._words.findings())
        for at, chart in enumerate(charts):
            chart.set_size({"width": 480, "height": 320})
            chart.set_legend({"position": "bottom"})
            chart.set_chartarea({"border": {"none": True}})
            sheet.cells.insert_chart(row + 1, 0, chart, _FIXED | {"x_offset": 490 * at})
        sheet.paragraphs(row + 18, self._words.definitions(), MUTED)
        sheet.cells.fit_to_pages(1, 1)

    def _segment_sheet(self, name: str, title: str, shown: list[str]) -> _Sheet:
        """Write some of the frame's columns as a table."""
        frame, words, rate, count = self._frame, self._words, self._rate_format, self._count_format
        looks = {
            "node": ("Node", "0", 7),
            "rule": ("Rule", None, _RULE_WIDTH),
            "rows": ("Rows", count, 11),
            "share": ("Share", _SHARE, 8),
            "rate": (words.measure.capitalize(), rate, 11),
            "low": ("95% low", rate, 11),
            "high": ("95% high", rate, 11),
            "lift": ("Lift", "0.00", 7),
            "cumulative_share": ("Cumulative rows", _SHARE, 11),
            "cumulative_events": (f"Cumulative {words.gain}", _SHARE, 12),
            "exposure": ("Exposure", "#,##0.0", 12),
            "new_rows": ("New rows", count, 11),
            "new_share": ("New share", _SHARE, 8),
            "psi": ("PSI", "0.0000", 8),
            "new_rate": (f"New {words.measure}", rate, 11),
            "mark": ("Mark", None, 12),
        }
        cells = frame.to_dict(as_series=False)
        pairs = zip(cells["rule"], self._segments.rule_texts(), strict=True)
        cells["rule"] = [whole if len(whole) <= _LONGEST_CELL else short for whole, short in pairs]
        sheet = _Sheet(self._book, name, title)
        columns = [_Column(looks[each][0], cells[each], *looks[each][1:]) for each in shown]
        sheet.table(columns, cells["mark"] if "mark" in shown else ())
        sheet.cells.freeze_panes(_HEADER_ROW + 1, 2)
        _, *corners = sheet.span(shown.index("rate"), len(frame))
        bars = {"type": "data_bar", "bar_color": tint(TRAINING, 0.7), "bar_solid": True}
        sheet.cells.conditional_format(*corners, bars)
        return sheet

    def _segment_sheets(self) -> tuple[_Sheet, list[str]]:
        """Return the last of them, and the frame's name for each of its columns."""
        names = self._frame.columns
        shown = [name for name in names if not name.startswith(("new_", "psi", "mark"))]
        sheet = self._segment_sheet("Segments", self._segments.title, shown)
        if self._figures.later:
            shown = [name for name in _COMPARED if name in names]
            sheet = self._segment_sheet("New rows", "Training against new rows", shown)
        return sheet, shown

    def _rates_chart(self, sheet: _Sheet, names: list[str]) -> Any:
        chart, size = self._book.add_chart({"type": "column"}), len(self._frame)
        for name, label, colour in (("rate", "Training", TRAINING), ("new_rate", "New", NEW)):
            if name in names:
                nodes, rates = sheet.span(0, size), sheet.span(names.index(name), size)
                series = {"name": label, "categories": nodes, "values": rates}
                chart.add_series(series | {"fill": {"color": colour}, "gap": 60})
        _set_title(chart, f"{self._words.measure.capitalize()} by segment")
        chart.set_x_axis(_AXIS | _AXIS_NAME | {"name": "Node", "label_position": "low"})
        chart.set_y_axis(_AXIS | _GRID | {"num_format": self._rate_format.replace(".00%", ".0%")})
        return chart

    def _gains_chart(self) -> Any:
        """Write the curves' points on a sheet, and return their chart."""
        figures, words = self._figures, self._words
        sheet = _Sheet(self._book, "Gains", "Points of the gains chart")
        chart = self._book.add_chart({"type": "scatter", "subtype": "straight"})
        columns: list[_Column] = []
        for name, gains, colour in (
            ("Training", figures.gains, TRAINING),
            ("New", figures.later_gains, NEW),
        ):
            if gains:
                x, y = (sheet.span(len(columns) + at, len(gains.reached)) for at in (0, 1))
                line = {"color": colour, "width": 2}
                chart.add_series({"name": name, "categories": x, "values": y, "line": line})
                columns += [
                    _Column(f"{name}: share of {words.base}", gains.reached.tolist(), _SHARE, 18),
                    _Column(f"{name}: share of {words.gain}", gains.captured.tolist(), _SHARE, 18),
                ]
        sheet.table(columns)
        diagonal = sheet.span(0, len(columns[0].cells))
        line = {"color": LINE, "width": 1, "dash_type": "dash"}
        chart.add_series(
            {"name": "Chance", "categories": diagonal, "values": diagonal, "line": line}
        )
        _set_title(chart, f"Gains: share of the {words.gain} captured")
        scale = _AXIS | {"min": 0, "max": 1, "major_unit": 0.2, "num_format": "0%"}
        name = f"Share of the {words.base}, highest {words.measure} first"
        chart.set_x_axis(scale | _AXIS_NAME | {"name": name})
        chart.set_y_axis(scale | _GRID)
        return chart

    def _tree_sheet(self) -> None:
        sheet = _Sheet(self._book, "Tree", "The tree")
        picture = render(self._figures.model, ".png", ids=True)
        (width,) = struct.unpack_from(">I", picture, 16)
        scale = min(_PICTURE_WIDTH / width, 0.5)
        options = {"image_data": io.BytesIO(picture), "x_scale": scale, "y_scale": scale}
        sheet.cells.insert_image(_HEADER_ROW, 0, "tree.png", options | _FIXED)
        sheet.cells.fit_to_pages(1, 1)

    def _sql_sheet(self) -> None:
        sheet = _Sheet(self._book, "SQL", f"SQL for {self._segments.dialect}")
        lines = self._segments.sql.split("\n")
        if len(lines) > _MOST_ROWS - _HEADER_ROW or max(map(len, lines)) > _LONGEST_CELL:
            lines = ["-- The query is too long for a sheet. Write it with gaintree export."]
        sheet.cells.set_column(0, 0, _TEXT_WIDTH)
        style = {"font_name": "Courier New", "font_size": 9, "text_wrap": True}
        for row, line in enumerate(lines, _HEADER_ROW):
            sheet.put(row, 0, line, style)


def _set_title(chart: Any, title: str) -> None:
    chart.set_title({"name": title, "name_font": {"size": 11, "color": INK}})
