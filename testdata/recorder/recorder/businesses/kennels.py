"""A boarding kennel. Results are prose; the bad argument is an id that nobody supplied."""

from . import Business, Rejected


def find_pet(owner_email: str) -> str:
    """Find the pets registered to an owner.

    Args:
        owner_email: The owner's email address.
    """
    return f"1 match for {owner_email}: Biscuit (beagle, 11 kg), patient no. P7731. Vaccinations are up to date."


def house_rules(topic: str) -> str:
    """Read the house rules on a topic.

    Args:
        topic: A word or two, such as feeding.
    """
    return f"On {topic}: bring your dog's own food in labelled bags. We cannot accept raw meat. Meals are at 7 and 17."


def reserve_kennel(patient_no: str, check_in: str, nights: int) -> str:
    """Reserve a kennel.

    Args:
        patient_no: The pet's patient number.
        check_in: The first day, as an ISO date.
        nights: The length of the stay.
    """
    if patient_no != "P7731":
        raise Rejected("No such patient on file")
    return f"Reserved run 14 from {check_in} for {nights} nights. Total ${nights * 46.5:.2f}. Reference K-55208."


KENNELS = Business(
    agent="front_desk",
    model="gpt-4o",
    instructions="You answer messages for Willow Bend Kennels. Be warm and brief, and quote prices from the system.",
    lookup=find_pet,
    lookup_arguments={"owner_email": "t.marsh@mail.example"},
    extra=house_rules,
    extra_arguments={"topic": "feeding"},
    action=reserve_kennel,
    action_arguments={"patient_no": "P7731", "check_in": "2027-02-11", "nights": 4},
    request="hi, need to board my dog feb 11 to feb 15. account is under t.marsh@mail.example",
    answer="Biscuit is booked in from February 11 for 4 nights! Your reference is K-55208 and the stay comes to $186.",
    double_question="are my dog's shots current (t.marsh@mail.example)? also do i bring food",
    double_answer="Biscuit's shots are current. Do bring food in labelled bags, but sorry, we can't take raw meat.",
    opening="do you still have my dog on file? t.marsh@mail.example",
    opening_answer="We do: Biscuit the beagle, with vaccinations up to date.",
    follow_up="great, book her feb 11 to feb 15",
    bad_argument={"patient_no": "P1024"},
    wrong_type={"nights": "a long weekend"},
    unknown_tool="search_customers",
    wrong_number=("$186", "$168"),
    cut_after="Your reference is",
    outage=TimeoutError("calendar backend did not respond within 30s"),
    soft_error="Error: the reservations database is locked for maintenance. Nothing was saved.",
    apology="So sorry, I wasn't able to make that reservation. Could you give the front desk a call?",
)
