"""A box office. Results are JSON in strings; the bad argument is a time in the wrong format."""

import json
import re

from . import Business, Rejected


def search_shows(title: str) -> str:
    """Search the programme.

    Args:
        title: All or part of a show's title.
    """
    return json.dumps([{"showId": 4417, "title": title, "date": "2027-01-23", "times": ["14:30", "19:45"]}])


def venue_access(need: str) -> str:
    """Describe the building's access facilities.

    Args:
        need: The kind of access, such as wheelchair.
    """
    return json.dumps({"need": need, "stepFree": True, "spaces": 8, "entrance": "Fenner Street"})


def hold_tickets(show_id: int, start_time: str, seats: int) -> str:
    """Hold tickets for a performance.

    Args:
        show_id: The show's id in the programme.
        start_time: The start, on the 24-hour clock, HH:MM.
        seats: The number of seats.
    """
    if not re.fullmatch(r"\d\d:\d\d", start_time):
        raise Rejected("start_time must look like HH:MM")
    return json.dumps({"holdRef": "ZT4-88KD", "showId": show_id, "row": "F", "total": seats * 31.5, "heldMins": 20})


THEATRE = Business(
    agent="box_office",
    model="gpt-4o-mini",
    instructions="You work in the box office of the Lantern Playhouse. Prices are in Canadian dollars.",
    lookup=search_shows,
    lookup_arguments={"title": "The Salt Orchard"},
    extra=venue_access,
    extra_arguments={"need": "wheelchair"},
    action=hold_tickets,
    action_arguments={"show_id": 4417, "start_time": "19:45", "seats": 3},
    request="I'd like three seats for the evening performance of The Salt Orchard.",
    answer="I'm holding 3 seats in row F for Jan 23 at 7:45 pm. Pay $94.50 within 20 minutes, quoting ZT4-88KD.",
    double_question="When is The Salt Orchard on, and can my father get in with his wheelchair?",
    double_answer="It plays on Jan 23 at 2:30 pm and 7:45 pm. The Fenner Street entrance is step-free, with 8 spaces.",
    opening="Is The Salt Orchard still running?",
    opening_answer="Yes, on Jan 23, at 2:30 pm and 7:45 pm.",
    follow_up="Three for the later one, then.",
    bad_argument={"start_time": "7.45pm"},
    wrong_type={"seats": [3]},
    unknown_tool="whats_on",
    wrong_number=("$94.50", "$49.50"),
    cut_after="7:45 pm. Pay",
    outage=ConnectionResetError(104, "Connection reset by peer"),
    soft_error=json.dumps({"statusCode": 503, "message": "Seat map service is temporarily down"}),
    apology="Unfortunately no tickets are on hold for you: I ran into a problem. Do try again a little later.",
)
