"""Gets a target past HTTP 401: with a kept sign-in, a refreshed one, or a person's."""

from dataclasses import replace

from forecalld.connect import sign_ins
from forecalld.connect.channel import Lost
from forecalld.connect.target import Target
from redaction.names import mentions_secret


class Access:
    """The OAuth code is loaded only for a server that needs it."""

    def __init__(self, target: Target) -> None:
        self._target = target
        names = [name.lower() for name in target.headers]
        # The user's own key is never replaced.
        self._may_sign_in = bool(target.url) and "authorization" not in names
        self._has_key = any(map(mentions_secret, names))
        self._token = ""
        self._asked_about: set[str] = set()

    def load(self) -> None:
        if self._may_sign_in and sign_ins.kept_url(self._target.url):
            from forecalld.connect.oauth import SignIn

            self._token = SignIn(self._target).token()

    def signed(self, target: Target) -> Target:
        if not self._token:
            return target
        return replace(target, headers={**target.headers, "Authorization": f"Bearer {self._token}"})

    def renew(self, refusal: Lost) -> bool:
        """Whether there is a new token to try. A person is asked once for each challenge."""
        if not self._may_sign_in:
            return False
        from forecalld.connect.oauth import SignIn

        sign_in, show = SignIn(self._target), self._target.show_sign_in
        token = sign_in.token(self._token, refusal.challenge)
        is_unasked = refusal.challenge not in self._asked_about
        if not token and show and is_unasked and self._looks_like_oauth(refusal):
            self._asked_about.add(refusal.challenge)
            try:
                token = sign_in.ask_person(show, refusal.challenge)
            except Lost as failure:
                raise Lost(f"{refusal}; {failure}", failure.hint, refusal.status) from None
        is_new = token not in ("", self._token)
        self._token = token or self._token
        return is_new

    def explained(self, refusal: Lost) -> Lost:
        """The refusal, with the next step for this user."""
        if refusal.status not in (401, 403):
            return refusal
        login = f"`forecall login {self._target.shown()}`"
        if self._has_key:
            hint = "it refused the key in the headers; check that key and what it may do"
        elif self._token or refusal.challenge:
            hint = f"sign in with {login}, or {refusal.hint}"
        else:
            hint = f"{refusal.hint}; if it uses OAuth, run {login}"
        return Lost(str(refusal), hint, refusal.status)

    def _looks_like_oauth(self, refusal: Lost) -> bool:
        # The first revision with OAuth sent a bare 401, so that counts unless a key was given.
        return "resource_metadata" in refusal.challenge or not self._has_key
