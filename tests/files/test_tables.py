import numpy as np
import pytest

from sapwood import files

POINTS = [[1.5, -2.25, 1234.5], [0.125, 4.0, -6.5], [7.0, 8.75, 9.0], [-1.0, 0.5, 2.0]]


def rows(form, mark="."):
    cells = ([str(value).replace(".", mark) for value in point] for point in POINTS)
    return "".join(form.format(*each, n=n) + "\n" for n, each in enumerate(cells, 1))


def read(tmp_path, text, encoding="utf-8", **more):
    (tmp_path / "points.csv").write_bytes(text.encode(encoding))
    return files.read(tmp_path / "points.csv", **more).vertices.tolist()


@pytest.mark.parametrize(
    "text",
    [
        rows("{} {} {}"),
        rows("  {}   {}\t{} "),
        rows("{},{},{}"),
        rows("{}, {}, {},"),
        rows('"{}","{}","{}"'),
        rows("{};{};{}"),
        rows("{};{};{}", ","),
        rows("{}\t{}\t{}", ","),
        rows("{} {} {}", ","),
        rows('"{}","{}","{}"', ","),
        rows("{}|{}|{}"),
        rows("{} {} {} 255 128 0"),
        rows("tree {n},{},{},{},bark"),
        rows("{},{},{}\r\n,,\r"),
        rows("{} {} {}").replace("\n", "\r"),
        rows("{} {} {}").replace("-", "−"),
        rows("{};{};{}", ",").replace("1234,5", "1.234,5"),
        rows("{},{},{}").replace("1234.5", '"1,234.5"'),
        "\ufeffx,y,z\n" + rows("{},{},{}"),
        "4\n" + rows("{} {} {}"),
        "Plot 7, scanned 12 May 2020\n\nX (m) Y (m) Z (m)\n" + rows("{} {} {}") + "\n\n",
        "Survey;2020;5\n;;\nid;Z;X;Y\n" + rows("{n};{2};{0};{1}"),
        "# made by a scanner\n//X Y Z Intensity\n" + rows("{} {} {} 0.5") + "# end\n",
        "Point,Northing,Easting,Elevation,Code\n" + rows("{n},{1},{0},{2},OAK"),
        ",x,y,z,normal_x\n" + rows("{n},{},{},{},0.5"),
        "x,y,z\nm,m,m\n" + rows("{},{},{}"),
        "X;Y;Höhe\n" + rows("{};{};{}"),
        "id,x,y,RL,code\n" + rows("{n},{},{},{},OAK"),
        "Z_norm X Y\n" + rows("{2} {0} {1}"),
        '"intensity","Normals:0","Points:0","Points:1","Points:2"\n' + rows("70,0.5,{},{},{}"),
        ",0,1,2\n" + rows("{n},{},{},{}"),
        "//X Y Z\n4\n" + rows("{} {} {}"),
        "1\n" + rows("{} {} {} -38").replace("\n", "\n3\n", 1),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_points(tmp_path, text):
    assert read(tmp_path, text) == POINTS


def test_a_header_in_a_windows_code_page_does_no_harm(tmp_path):
    assert read(tmp_path, "Länge;Breite;Höhe\n" + rows("{};{};{}"), "cp1252") == POINTS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig"])
def test_text_with_a_byte_order_mark_is_read(tmp_path, encoding):
    assert read(tmp_path, "x\ty\tz\r\n" + rows("{}\t{}\t{}\r"), encoding) == POINTS


def test_a_column_that_counts_the_rows_is_no_height(tmp_path):
    assert read(tmp_path, ",x,y\n" + rows("{n},{},{}")) == [[x, y, 0] for x, y, _ in POINTS]


def table(points, header=""):
    return header + "".join(",".join(f"{each:.9f}" for each in row) + "\n" for row in points)


CLOUD = np.random.default_rng(0).normal(size=(50, 3)) + np.array([0, 0, 6])
DEGREES = CLOUD * (1.3e-5, 9e-6, 1) + (11, 48, 0)


@pytest.mark.parametrize(
    ("text", "cause", "columns"),
    [
        (table([*CLOUD, CLOUD.sum(axis=0).round(2)]), "line 51 is the sum", "1,2,3"),
        (table([*CLOUD, CLOUD.mean(axis=0), CLOUD.sum(axis=0)]), "line 51 is the mean", "1,2,3"),
        (table(DEGREES), "longitude and latitude", "1,2,3"),
        (table(DEGREES[:, 1::-1], "lat,lon\n"), "longitude and latitude", "2,1"),
        ("x,y,a,b\n" + rows("{},{},{},0.5"), "no column is named z", "1,2,3"),
        ("".join(f"7 {x} {y} {z}\n" for x, y, z in POINTS), "intensity", "2,3,4"),
    ],
    ids=["sum", "mean", "degrees", "named degrees", "two heights", "intensity"],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:line 51")
def test_what_is_ambiguous_names_the_flag_that_settles_it(tmp_path, text, cause, columns):
    with pytest.raises(ValueError, match=f"{cause}.*--columns {columns}"):
        read(tmp_path, text)
    assert len(read(tmp_path, text, columns=[int(each) - 1 for each in columns.split(",")])) > 3


def test_two_columns_are_flat_and_survey_coordinates_keep_every_digit(tmp_path):
    assert read(tmp_path, "x,y\n512345.678,6123456.789\n") == [[512345.678, 6123456.789, 0]]


def test_columns_settle_a_doubt(tmp_path):
    text = rows("{n} {} {} {}")
    with pytest.raises(ValueError, match=r"line 1: column 1 may be.*--columns 2,3,4"):
        read(tmp_path, text)
    assert read(tmp_path, text, columns=[1, 2, 3]) == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no points"),
        ("x,y,z\n", "line 1"),
        ("//X Y Z\n5\n" + rows("{} {} {}"), "line 2 is no whole row"),
        (rows("{},{},{}") + "1,2\n", "line 5 has 2 values"),
        (rows("{},{},{}") + "1,5,2,3\n", "line 5 has 4 values"),
        ("\n" + rows("{} {} {}").replace("8.75", "8.7S"), "line 4: '8.7S' in column 2"),
        (rows("{},{},{}").replace("8.75", ""), "line 3: '' in column 2"),
        (rows("{} {} {}").replace("9.0", "nan"), "line 3: 'nan'"),
        (rows("{},{},{}").replace("7.0", "#DIV/0!"), "line 3: '#DIV/0!'"),
        ("1.5 oops oops\n" + rows("{} {} {}"), "line 1 is no whole row"),
        ("x,y,z\n" + rows("{},{},{}", ","), "line 2 has 6 values under 3 names"),
        ("1,234;2,345;3,456\n4,567;5,678;6,789\n", "line 1: the comma in '1,234'"),
        (rows("{} {} {}") * 20_000 + "1 2 x\n" + rows("{} {} {}"), "line 80001: 'x'"),
        (rows("{};{};{}", ",").replace("8,75", "8.75"), "line 3: '8.75'"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_broken_or_ambiguous_table_names_the_line(tmp_path, text, cause):
    with pytest.raises(ValueError, match=rf"points\.csv: .*{cause}"):
        read(tmp_path, text)


def test_an_array_of_objects_is_refused_unread(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}]))
    with pytest.raises(ValueError, match="no NPY array of numbers"):
        files.read(tmp_path / "a.npy")
