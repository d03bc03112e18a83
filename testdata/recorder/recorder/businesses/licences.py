"""A software vendor. Results are nested API responses; the bad argument is a label where a code belongs."""

from typing import Any

from . import Business, Rejected


def get_subscription(workspace: str) -> dict[str, Any]:
    """Return a workspace's subscription.

    Args:
        workspace: The workspace slug.
    """
    plan = {"code": "biz_plus", "label": "Business Plus"}
    return {"data": {"id": "sub_8Qm3xT", "workspace": workspace, "plan": plan, "seats": 40}, "errors": []}


def list_invoices(workspace: str, status: str) -> dict[str, Any]:
    """List a workspace's invoices.

    Args:
        workspace: The workspace slug.
        status: paid, open or overdue.
    """
    return {"data": [], "meta": {"workspace": workspace, "filter": status, "total": 0}, "errors": []}


def add_seats(subscription_id: str, plan_code: str, quantity: int) -> dict[str, Any]:
    """Add seats to a subscription and bill for them.

    Args:
        subscription_id: The subscription's id.
        plan_code: The code of the plan that the seats are on.
        quantity: The number of seats to add.
    """
    if plan_code != "biz_plus":
        raise Rejected(f'422 Unprocessable Entity: {{"plan_code": ["\'{plan_code}\' is not a valid choice."]}}')
    invoice = {"number": "INV-30962", "amount": round(quantity * 28.9, 2), "currency": "EUR"}
    return {"data": {"id": subscription_id, "seats": 40 + quantity, "invoice": invoice}, "errors": []}


LICENCES = Business(
    agent="billing_assistant",
    model="gpt-4.1",
    instructions="You manage Quillstack subscriptions for workspace admins. State every charge that you cause.",
    lookup=get_subscription,
    lookup_arguments={"workspace": "nordlys-labs"},
    extra=list_invoices,
    extra_arguments={"workspace": "nordlys-labs", "status": "overdue"},
    action=add_seats,
    action_arguments={"subscription_id": "sub_8Qm3xT", "plan_code": "biz_plus", "quantity": 12},
    request="We have 12 people starting. Add seats for them to nordlys-labs on our current plan.",
    answer="Done.\n\n- **Seats:** 52 (was 40)\n- **Plan:** Business Plus\n- **Charge:** EUR 346.80, invoice INV-30962",
    double_question="Which plan is nordlys-labs on, and is anything overdue?",
    double_answer="nordlys-labs is on Business Plus with 40 seats. I found no overdue invoices.",
    opening="How many seats does nordlys-labs have?",
    opening_answer="40 seats, on Business Plus.",
    follow_up="Add another 12.",
    bad_argument={"plan_code": "Business Plus"},
    wrong_type={"quantity": "a dozen"},
    unknown_tool="billing_get_account",
    wrong_number=("346.80", "289.00"),
    cut_after="**Plan:** Busi",
    outage=RuntimeError("Server error '502 Bad Gateway' for url 'https://billing.quillstack.example/v2/seats'"),
    soft_error={"data": None, "errors": [{"code": "LEDGER_UNAVAILABLE", "detail": "upstream connect failure"}]},
    apology="The seats have not been added and you have not been charged. I suggest opening a ticket with Billing.",
)
