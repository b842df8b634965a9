import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from sqlmodel import Session

from benchside.core.errors import InputError, ThrottledError
from benchside.db.tables import Account, Project
from benchside.projects import accounts, invitations
from benchside.web.access import COOKIE, Db, Me, Token, anyone, signed_in
from benchside.web.errors import STATUS
from benchside.web.pages import changed, redirect, render

router = APIRouter()
PUBLIC = [Depends(anyone)]
Text = Annotated[str, Form()]


@router.get("/welcome/{token}", dependencies=PUBLIC)
def welcome_page(token: str, db: Db, sign_in_token: Token = "") -> Response:
    return _welcome(db, token, me=accounts.signed_in(db, sign_in_token))


@router.post("/welcome/{token}", dependencies=PUBLIC)
def accept(token: str, request: Request, db: Db, name: Text = "", password: Text = "") -> Response:
    try:
        account = invitations.accept(db, token, name, password)
    except InputError as error:
        db.rollback()
        return _welcome(db, token, 422, me=None, name=name, error=error)
    return _enter(db, request, account, redirect("/"))


@router.post("/welcome/{token}/join")
def join(token: str, db: Db, me: Me) -> Response:
    invitations.accept_as(db, token, me)
    return redirect("/")


@router.get("/sign-in", dependencies=PUBLIC)
def sign_in_page(db: Db) -> Response:
    return render("accounts/sign_in.html", has_owner=accounts.has_owner(db))


@router.post("/sign-in", dependencies=PUBLIC)
def sign_in(
    request: Request,
    db: Db,
    name: Text = "",
    password: Text = "",
    then: Annotated[str, Query(alias="next")] = "/",
) -> Response:
    try:
        account = accounts.authenticate(db, name, password, _address(request))
    except (InputError, ThrottledError) as error:
        return render("accounts/sign_in.html", STATUS[type(error)], has_owner=True, name=name, error=error)
    on_this_site = re.fullmatch(r"/\w[\w/?=&.-]*", then)
    return _enter(db, request, account, redirect(then if on_this_site else "/"))


@router.post("/sign-out", dependencies=[Depends(signed_in)])
def sign_out(db: Db, sign_in_token: Token) -> Response:
    accounts.sign_out(db, sign_in_token)
    response = redirect("/sign-in")
    response.delete_cookie(COOKIE)
    return response


@router.get("/account", dependencies=[Depends(signed_in)])
def account_page() -> Response:
    return render("accounts/account.html", least=accounts.MIN_PASSWORD)


@router.put("/account/password")
def change_password(request: Request, db: Db, me: Me, present: Text = "", password: Text = "") -> Response:
    try:
        accounts.authenticate(db, me.name, present, _address(request))
    except InputError as error:
        raise InputError("That is not your present password.") from error
    accounts.set_password(db, me, password)
    return _enter(db, request, me, changed())


def _welcome(db: Session, token: str, status: int = 200, **context: object) -> Response:
    invitation = invitations.find(db, token)
    return render(
        "accounts/welcome.html",
        status,
        token=token,
        role=invitation.role,
        joining=invitation.project_id and db.get(Project, invitation.project_id),
        resetting=invitation.account_id and db.get(Account, invitation.account_id),
        least=accounts.MIN_PASSWORD,
        **context,
    )


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _enter(db: Session, request: Request, account: Account, response: Response) -> Response:
    response.set_cookie(
        COOKIE,
        accounts.sign_in(db, account),
        max_age=int(accounts.SIGN_IN_LIFETIME.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response
