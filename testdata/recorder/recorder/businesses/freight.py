"""A pallet carrier. Results are flat objects; the bad argument is a date in the wrong format."""

from datetime import datetime
from typing import Any

from . import Business, Rejected


def get_consignment(consignment_no: str) -> dict[str, Any]:
    """Fetch a consignment.

    Args:
        consignment_no: The number on the consignment note.
    """
    return {"consignment_no": consignment_no, "shipper": "Okafor Ceramics", "depot": "LDS2", "state": "unscheduled"}


def depot_hours(depot: str) -> dict[str, Any]:
    """Give a depot's opening hours.

    Args:
        depot: The depot's code.
    """
    return {"depot": depot, "weekdays": "06:00-19:30", "weekend": None, "failed_collections_today": 0}


def book_collection(consignment_no: str, pickup_date: str, pallets: int) -> dict[str, Any]:
    """Book a lorry to collect a consignment.

    Args:
        consignment_no: The number on the consignment note.
        pickup_date: The day of collection, YYYY-MM-DD.
        pallets: How many pallets to collect.
    """
    try:
        datetime.strptime(pickup_date, "%Y-%m-%d")
    except ValueError as error:
        raise Rejected(str(error)) from None
    return {"booking": "COL-90417", "date": pickup_date, "window": "08:00-12:00", "charge_gbp": pallets * 212.75}


FREIGHT = Business(
    agent="dispatcher",
    model="gpt-4.1-mini",
    instructions="You are the dispatch desk of Harrowgate Freight. Check a consignment before booking anything for it.",
    lookup=get_consignment,
    lookup_arguments={"consignment_no": "HF-2208153"},
    extra=depot_hours,
    extra_arguments={"depot": "LDS2"},
    action=book_collection,
    action_arguments={"consignment_no": "HF-2208153", "pickup_date": "2027-01-19", "pallets": 6},
    request="Can you get six pallets picked up on 19 January? It's consignment HF-2208153. What will it cost?",
    answer="Collection COL-90417 is set for 19 January between 8am and noon. The charge for 6 pallets is £1,276.50.",
    double_question="Has HF-2208153 been scheduled yet, and how late is the LDS2 depot open?",
    double_answer="HF-2208153 isn't scheduled yet. LDS2 is open until 7:30pm on weekdays, and closed at the weekend.",
    opening="Where are we with HF-2208153?",
    opening_answer="It's registered to Okafor Ceramics at depot LDS2, with no collection yet. Shall I book one?",
    follow_up="Yes please, 19 January, six pallets.",
    bad_argument={"pickup_date": "19/01/2027"},
    wrong_type={"pallets": "six"},
    unknown_tool="track_consignment",
    wrong_number=("£1,276.50", "£1,726.50"),
    cut_after="The charge for 6",
    outage=ConnectionError("HTTPSConnectionPool(host='tms.harrowgate.example', port=443): Max retries exceeded"),
    soft_error={"ok": False, "reason": "route planner is not accepting jobs", "retry_after_s": 900},
    apology="That collection didn't go through, I'm afraid. Please ring the depot and they will arrange it by hand.",
)
