import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from sqlmodel import Session

from benchside.accounts import service as accounts
from benchside.accounts.models import Account
from benchside.errors import InputError
from benchside.web.access import COOKIE, Db, Token, anyone, signed_in
from benchside.web.pages import redirect, render

router = APIRouter()
PUBLIC = [Depends(anyone)]
Text = Annotated[str, Form()]


@router.get("/welcome/{token}", dependencies=PUBLIC)
def welcome_page(token: str, db: Db) -> Response:
    accounts.check_invitation(db, token)
    return render("accounts/welcome.html", least=accounts.MIN_PASSWORD)


@router.post("/welcome/{token}", dependencies=PUBLIC)
def create_owner(token: str, request: Request, db: Db, name: Text = "", password: Text = "") -> Response:
    try:
        owner = accounts.create_owner(db, token, name, password)
    except InputError as error:
        return render("accounts/welcome.html", 422, least=accounts.MIN_PASSWORD, name=name, error=error)
    return _enter(db, request, owner, "/")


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
        account = accounts.authenticate(db, name, password)
    except InputError as error:
        return render("accounts/sign_in.html", 422, has_owner=True, name=name, error=error)
    on_this_site = re.fullmatch(r"/\w[\w/?=&.-]*", then)
    return _enter(db, request, account, then if on_this_site else "/")


@router.post("/sign-out", dependencies=[Depends(signed_in)])
def sign_out(db: Db, sign_in_token: Token) -> Response:
    accounts.sign_out(db, sign_in_token)
    response = redirect("/sign-in")
    response.delete_cookie(COOKIE)
    return response


def _enter(db: Session, request: Request, account: Account, path: str) -> Response:
    response = redirect(path)
    response.set_cookie(
        COOKIE,
        accounts.sign_in(db, account),
        max_age=int(accounts.SIGN_IN_LASTS.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response
