from benchside.db.tables import Account, Activity
from tests.support.world import rows


def logged():
    """What people have done in projects since they joined them, each line with their name."""
    names = {account.id: account.name for account in rows(Account)}
    entries = rows(Activity, Activity.account_id.is_not(None), Activity.action != "joined as")
    in_order = sorted(entries, key=lambda each: each.created_at)
    return [f"{names[each.account_id]} {each.action} {each.subject}".strip() for each in in_order]
