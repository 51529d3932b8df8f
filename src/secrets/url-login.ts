// The login in a URL, `://user:password@`. It is recognised by its shape, so it is masked without being known beforehand.

/** The characters that end a URL in running text, in JSON and in templates. */
const ENDS = "\\x00-\\x20/\"'<>\\\\`{}";
/** In `http://host:8080,ann@example.com` the digits are a port. */
const NOT_A_PORT = "(?!\\d{1,5}[,;|?#)\\]])";

export const LONGEST_LOGIN = 2400;
/** As the source of a regular expression, with no groups. */
export const URL_LOGIN = `://[^${ENDS}:,;|?#\\[]{0,300}(?::${NOT_A_PORT}[^${ENDS}]{1,2000})?@`;
/** The end of a text that may turn out to be the start of a login. */
export const UNFINISHED_LOGIN = new RegExp(`:(?:/(?:/[^${ENDS}]*)?)?$`);

/** What documentation and scripts write in a password's place. */
const STAND_IN = /^(pass(word)?|pwd|\*+|x+|\$\w+|%s|\[\w+\])$/i;
/** Code hosts also take a token in the user's place. */
const TOKEN_AS_USER = /^(?=.*\d)[\w.=-]{20,}$|^(gh[pousr]_|github_pat_|glpat-)/;

/** Changes the user and the password of a text that matches `URL_LOGIN`. `change` is told which of them are secret. */
export function replaceInLogin(login: string, change: (part: string, isSecret: boolean) => string): string {
  const [user = "", ...rest] = login.slice("://".length, -"@".length).split(":");
  const password = rest.join(":");
  const changedUser = change(user, TOKEN_AS_USER.test(user));
  return password ? `://${changedUser}:${change(password, !STAND_IN.test(password))}@` : `://${changedUser}@`;
}

/** The passwords and tokens in a text's URLs. */
export function urlPasswordsIn(text: string): string[] {
  const found: string[] = [];
  for (const [login] of text.matchAll(new RegExp(URL_LOGIN, "g"))) {
    replaceInLogin(login, (part, isSecret) => {
      if (isSecret) found.push(part);
      return part;
    });
  }
  return found;
}
