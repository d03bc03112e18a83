"""A ferry line. Results are nested objects in an envelope; the bad argument is a day written in words."""

from typing import Any

from . import Business, Rejected


def sailings(route: str) -> dict[str, Any]:
    """Give the next sailings on a route.

    Args:
        route: The two ports, such as Oban-Craignure.
    """
    crossing = {"ref": "SL7740", "day": "2027-05-14", "leaves": "09:35", "carSpaces": 12}
    return {"route": route, "payload": {"crossings": [crossing]}, "took_ms": 41}


def sea_state(port: str) -> dict[str, Any]:
    """Give the wind and waves at a port.

    Args:
        port: The port's name.
    """
    return {"port": port, "payload": {"windKnots": 14, "swellMetres": 0.8, "disruption": False}, "took_ms": 17}


def ticket_crossing(ref: str, day: str, passengers: int) -> dict[str, Any]:
    """Issue tickets for a car and its passengers.

    Args:
        ref: The sailing's reference.
        day: The day of travel.
        passengers: How many people travel.
    """
    if not day[:4].isdigit():
        raise Rejected(f"cannot read {day!r} as a calendar day")
    fare = {"amount": 19.4 + passengers * 4.35, "currency": "GBP"}
    return {"payload": {"ticket": "FT-30918", "ref": ref, "passengers": passengers, "fare": fare}, "took_ms": 230}


FERRIES = Business(
    agent="ticket_office",
    model="gpt-4o-mini",
    instructions="You sell tickets for Sound Ferries. Check that a sailing has room before you issue any.",
    lookup=sailings,
    lookup_arguments={"route": "Oban-Craignure"},
    extra=sea_state,
    extra_arguments={"port": "Oban"},
    action=ticket_crossing,
    action_arguments={"ref": "SL7740", "day": "2027-05-14", "passengers": 4},
    request="Put our car and 4 people on the next boat from Oban to Craignure, please.",
    answer="You sail at 09:35 on 14 May, with ticket FT-30918. The fare for the car and 4 people is £36.80.",
    double_question="When is the next boat from Oban to Craignure, and is it rough at Oban?",
    double_answer="The next one leaves at 09:35 on 14 May. The wind is 14 knots and the swell is 0.8 metres.",
    opening="When is the next boat from Oban to Craignure?",
    opening_answer="It leaves at 09:35 on 14 May, and has 12 spaces for cars.",
    follow_up="Good. One car and 4 people, then.",
    bad_argument={"day": "Friday week"},
    wrong_type={"passengers": "a family"},
    unknown_tool="timetable",
    wrong_number=("£36.80", "£38.60"),
    cut_after="The fare for the",
    outage=ConnectionResetError("reservations host hung up"),
    soft_error={
        "payload": None,
        "fault": {"code": "E_BACKEND", "text": "reservations did not answer"},
        "took_ms": 9000,
    },
    apology="No tickets were issued, I'm sorry to say. The office on the pier can sell you them.",
)
