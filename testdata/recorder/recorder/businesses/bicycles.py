"""A bicycle hire firm. Results are lists of records; the bad argument is a value outside the allowed set."""

from typing import Any

from . import Business, Rejected


def nearby_stations(address: str) -> list[dict[str, Any]]:
    """List the hire stations near an address.

    Args:
        address: A street or landmark.
    """
    return [
        {"station": "UT-042", "near": address, "metres": 120, "free": {"city": 9, "ebike": 5}},
        {"station": "UT-017", "near": address, "metres": 640, "free": {"city": 2, "ebike": 0}},
    ]


def forecast(town: str) -> list[dict[str, Any]]:
    """Give today's weather.

    Args:
        town: The town's name.
    """
    return [{"town": town, "period": "afternoon", "celsius": 11, "rain_mm": 0, "alert": None}]


def hire_bicycles(station: str, kind: str, count: int) -> list[dict[str, Any]]:
    """Hire bicycles for the day.

    Args:
        station: The station's code.
        kind: city or ebike.
        count: How many to hire.
    """
    if kind not in ("city", "ebike"):
        raise Rejected(f"kind={kind!r} unsupported; expected one of city, ebike")
    return [{"station": station, "kind": kind, "count": count, "unlock_code": "830 551", "eur": count * 23.25}]


BICYCLES = Business(
    agent="hire_desk",
    model="gpt-4o",
    instructions="You help visitors hire bicycles from Spaak. Choose the nearest station that has enough free.",
    lookup=nearby_stations,
    lookup_arguments={"address": "Domplein"},
    extra=forecast,
    extra_arguments={"town": "Utrecht"},
    action=hire_bicycles,
    action_arguments={"station": "UT-042", "kind": "ebike", "count": 3},
    request="Three of us are at Domplein and want electric bikes for today.",
    answer="Your 3 e-bikes are waiting at UT-042, 120 m away. Unlock them with 830 551. The day costs €69.75 in all.",
    double_question="Any bikes near Domplein? Will it stay dry in Utrecht?",
    double_answer="UT-042, 120 m away, has 9 city bikes and 5 e-bikes. This afternoon is dry, at 11 °C.",
    opening="Any bikes near Domplein?",
    opening_answer="Yes: the nearest station, 120 m away, has 9 city bikes and 5 e-bikes.",
    follow_up="We'll take three electric ones.",
    bad_argument={"kind": "electric"},
    wrong_type={"count": {"adults": 3}},
    unknown_tool="find_bikes",
    wrong_number=("€69.75", "€59.75"),
    cut_after="Unlock them with",
    outage=RuntimeError("StatusCode.UNAVAILABLE: dock gateway closed the stream"),
    soft_error=[{"station": "UT-042", "success": False, "problem": "dock controller did not acknowledge"}],
    apology="I could not release any bikes for you, and nothing was charged. The kiosk at the station may work.",
)
