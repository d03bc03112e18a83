"""A print shop. Results are lines of keys and values; the bad argument is a code with two digits swapped."""

from . import Business, Rejected


def open_artwork(job_name: str) -> str:
    """Open the artwork that a customer has uploaded.

    Args:
        job_name: The name that the customer gave the upload.
    """
    return f"job: {job_name}\nartwork: AW-61834\nsize: A5\npreflight: passed\nwarnings: none"


def paper_stock(finish: str) -> str:
    """Show the paper in stock.

    Args:
        finish: matt, silk or gloss.
    """
    return f"finish: {finish}\nweights_gsm: 130, 170, 250\nout_of_stock: 350"


def queue_print_run(artwork: str, finish: str, copies: int) -> str:
    """Put a print run on the press queue.

    Args:
        artwork: The artwork's code.
        finish: matt, silk or gloss.
        copies: The number of copies.
    """
    if artwork != "AW-61834":
        raise Rejected(f"artwork {artwork} is unknown to prepress")
    return f"run: R2291\nfinish: {finish}\ncopies: {copies}\nready: Thursday\nprice_aud: {copies * 0.19:.2f}"


PRINTERS = Business(
    agent="print_counter",
    model="gpt-4.1-mini",
    instructions="You take orders at Inkwell & Daughter, a print shop. Only print artwork that has passed preflight.",
    lookup=open_artwork,
    lookup_arguments={"job_name": "autumn-menu"},
    extra=paper_stock,
    extra_arguments={"finish": "silk"},
    action=queue_print_run,
    action_arguments={"artwork": "AW-61834", "finish": "silk", "copies": 750},
    request="G'day, I uploaded autumn-menu last night. Could you run off 750 on silk?",
    answer="Run R2291 is queued: 750 copies on silk, ready on Thursday. That will be A$142.50 when you collect.",
    double_question="Did autumn-menu come through all right? And which weights do you have in silk?",
    double_answer="It passed preflight with no warnings. Silk comes in 130, 170 and 250 gsm; 350 is out of stock.",
    opening="Did autumn-menu come through all right?",
    opening_answer="Yes, it is A5 and passed preflight.",
    follow_up="Beauty. 750 on silk, thanks.",
    bad_argument={"artwork": "AW-68134"},
    wrong_type={"copies": "750 or so"},
    unknown_tool="check_upload",
    wrong_number=("142.50", "124.50"),
    cut_after="That will be",
    outage=OSError(113, "No route to host"),
    soft_error="status: FAILED\ncause: press controller offline\nrun: none",
    apology="Your menus aren't on the press queue yet, as something went wrong at our end. Best to pop into the shop.",
)
