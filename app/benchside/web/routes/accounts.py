import re
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlmodel import Session

from benchside.core.errors import InputError, ThrottledError
from benchside.db.tables import Account, Project
from benchside.projects import accounts, api_tokens, invitations
from benchside.web.access import COOKIE, Db, Me, SignInToken, anyone, signed_in
from benchside.web.errors import STATUS
from benchside.web.forms import FormText
from benchside.web.pages import changed, redirect, render
from benchside.web.urls import url_for

router = APIRouter()
PUBLIC = [Depends(anyone)]


@router.get("/welcome/{token}", dependencies=PUBLIC)
def welcome_page(request: Request, token: str, db: Db, sign_in_token: SignInToken = "") -> Response:
    return _welcome(request, db, token, me=accounts.signed_in(db, sign_in_token))


@router.post("/welcome/{token}", dependencies=PUBLIC)
def accept_invitation(
    token: str, request: Request, db: Db, name: FormText = "", password: FormText = ""
) -> Response:
    try:
        account = invitations.accept(db, token, name, password)
    except InputError as error:
        db.rollback()
        return _welcome(request, db, token, 422, me=None, name=name, error=error)
    return _with_sign_in_cookie(db, request, account, redirect(url_for("projects_page")))


@router.post("/welcome/{token}/join")
def join_project(token: str, db: Db, me: Me) -> Response:
    invitations.accept_as(db, token, me)
    return redirect(url_for("projects_page"))


@router.get("/sign-in", dependencies=PUBLIC)
def sign_in_page(request: Request, db: Db) -> Response:
    return render(request, "accounts/sign_in.html", has_owner=accounts.has_owner(db))


@router.post("/sign-in", dependencies=PUBLIC)
def sign_in(
    request: Request,
    db: Db,
    name: FormText = "",
    password: FormText = "",
    next_path: Annotated[str, Query(alias="next")] = "",
) -> Response:
    try:
        account = accounts.authenticate(db, name, password, _address(request))
    except (InputError, ThrottledError) as error:
        return render(
            request, "accounts/sign_in.html", STATUS[type(error)], has_owner=True, name=name, error=error
        )
    on_this_site = re.fullmatch(r"/\w[\w/?=&.-]*", next_path)
    return _with_sign_in_cookie(
        db, request, account, redirect(next_path if on_this_site else url_for("projects_page"))
    )


@router.post("/sign-out", dependencies=[Depends(signed_in)])
def sign_out(db: Db, sign_in_token: SignInToken) -> Response:
    accounts.sign_out(db, sign_in_token)
    response = redirect(url_for("sign_in_page"))
    response.delete_cookie(COOKIE)
    return response


@router.get("/account")
def account_page(request: Request, db: Db, me: Me) -> Response:
    tokens = api_tokens.of_account(db, me)
    return render(request, "accounts/account.html", min_password=accounts.MIN_PASSWORD, tokens=tokens)


@router.post("/account/tokens")
def create_token(request: Request, db: Db, me: Me, name: FormText = "") -> Response:
    response = render(request, "accounts/token.html", token=api_tokens.create(db, me, name))
    response.headers["HX-Trigger"] = "changed"
    return response


@router.delete("/account/tokens/{token_id}")
def revoke_token(token_id: str, db: Db, me: Me) -> Response:
    api_tokens.revoke(db, me, token_id)
    return changed()


@router.put("/account/password")
def change_password(
    request: Request, db: Db, me: Me, present: FormText = "", password: FormText = ""
) -> Response:
    try:
        accounts.authenticate(db, me.name, present, _address(request))
    except InputError as error:
        raise InputError("That is not your present password.") from error
    accounts.set_password(db, me, password)
    return _with_sign_in_cookie(db, request, me, changed())


def _welcome(request: Request, db: Session, token: str, status: int = 200, **context: object) -> Response:
    invitation = invitations.find(db, token)
    return render(
        request,
        "accounts/welcome.html",
        status,
        token=token,
        role=invitation.role,
        joining=invitation.project_id and db.get(Project, invitation.project_id),
        resetting=invitation.account_id and db.get(Account, invitation.account_id),
        min_password=accounts.MIN_PASSWORD,
        **context,
    )


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _with_sign_in_cookie(db: Session, request: Request, account: Account, response: Response) -> Response:
    response.set_cookie(
        COOKIE,
        accounts.sign_in(db, account),
        max_age=int(accounts.SIGN_IN_LIFETIME.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response
