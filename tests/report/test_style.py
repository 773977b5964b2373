import matplotlib as mpl
import pytest
from matplotlib.font_manager import get_font_names

from dvfi.report.style import new_figure, png, text_width

pytestmark = pytest.mark.filterwarnings("error")


def drawn(text):
    figure = new_figure(2, 0.5)
    figure.text(0.1, 0.4, text)
    return png(figure)


def test_dollar_signs_are_not_mathematics():
    # Mathematics would ignore the space, and refuse the unknown command.
    assert drawn("$x^2$") != drawn("$x^ 2$")
    assert drawn(r"$\oops{$").startswith(b"\x89PNG")


@pytest.mark.skipif("Noto Sans CJK JP" not in get_font_names(), reason="needs a Chinese font")
def test_chinese_is_drawn_as_characters_and_not_as_boxes():
    assert drawn("年龄") != drawn("性别")


def test_a_character_that_no_font_has_takes_room_without_a_warning():
    assert text_width("a\U00013000", 10) > text_width("a", 10)
    assert drawn("a\U00013000") != drawn("a")


def test_the_callers_settings_neither_change_nor_reach_the_text():
    plain = drawn("a_b")
    with mpl.rc_context({"text.usetex": True, "font.family": "serif", "figure.autolayout": True}):
        before = dict(mpl.rcParams.copy())
        assert drawn("a_b") == plain
        assert dict(mpl.rcParams.copy()) == before
