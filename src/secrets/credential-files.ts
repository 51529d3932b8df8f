// The one rule for which files hold credentials. The policy, content searches and masking all ask here.

import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";

/** Each is tried on an absolute path in lower case, since some file systems ignore case. */
const CREDENTIAL_PATHS = [
  // Environment files: .env, .env.production, .env-local, prod.env, and those of direnv and Cloudflare.
  /\/(\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/,
  // Private keys and key stores. Everything in .ssh counts, apart from its public files.
  /\/(id_(rsa|dsa|ecdsa|ed25519)[^/]*|ssh_host_\w+_key|(master|mask)\.key|[^/]+\.(p12|pfx|jks|keystore|ppk|kdbx|keytab))$/,
  /\/\.ssh\/(?!(config|known_hosts|authorized_keys)[^/]*$)./,
  /\/(\.gnupg|\.password-store|\.local\/share\/keyrings|library\/keychains)\/./,
  // The logins of command-line tools and package managers.
  /\/([._]netrc|\.npmrc|\.yarnrc\.yml|\.pypirc|\.git-credentials|\.pgpass|\.my(login)?\.cnf|\.htpasswd|\.authinfo)$/,
  /\/(\.vault-token|\.s3cfg|\.boto|\.dockercfg|\.terraformrc|\.databrickscfg|rclone\.conf)$/,
  /\/(\.docker\/config\.json|(containers|\.?composer|\.codex)\/auth\.json|\.m2\/settings\.xml|\.gradle\/gradle\.properties)$/,
  /\/(\.config\/(gh\/hosts\.yml|hub|glab-cli\/config\.yml|doctl\/config\.yaml|sops\/age\/keys\.txt)|huggingface\/token)$/,
  // Clouds and clusters.
  /\/(\.aws\/(sso|cli)\/cache|\.azure|\.config\/gcloud)\/./,
  /\/(\.kube\/config[^/]*|kubeconfig(\.ya?ml)?|[^/]+\.kubeconfig|[^/]+\.tfstate(\.backup)?)$/,
  // Files that say what they hold, such as ~/.aws/credentials and secrets.yaml.
  /\/\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|db|properties|tfvars|tfrc\.json))?$/,
  /\/client_secret[^/]*\.json$/,
  // The system's.
  /^\/(etc\/g?shadow-?|proc\/.+\/environ|(var\/)?run\/secrets\/.+)$/,
];
/** One search is quicker than many, which counts when a whole folder is looked through. */
const ANY_CREDENTIAL_PATH = new RegExp(CREDENTIAL_PATHS.map(({ source }) => source).join("|"));
/** Templates, public keys, and source code that is only named after such a file. */
const HARMLESS_PATH = /[._-](example|sample|template|tmpl|dist|defaults|schema)(\.\w+)?$|\.(pub|md|[cm]?[jt]s|py)$/;

/** A file with one of these endings, or with none, may be a key or something public, so its content decides. */
const MAY_BE_KEY = /\/\.?[^/.]+$|\.(pem|key|p8|asc|priv|json|txt|bak|old)$/;
const PRIVATE_KEY = /^-----BEGIN [A-Z ]*PRIVATE KEY|^AGE-SECRET-KEY-|"private_key": *"-----BEGIN /m;
const LARGEST_KEY_BYTES = 32 * 1024;
/** It has one byte more than a key can fill, so one read tells both the size and the content. */
const keyBuffer = Buffer.allocUnsafe(LARGEST_KEY_BYTES + 1);

/** Whether an absolute path is one that credentials are kept under. The file need not exist. */
export function isCredentialPath(path: string): boolean {
  const lowerCase = path.toLowerCase();
  return ANY_CREDENTIAL_PATH.test(lowerCase) && !HARMLESS_PATH.test(lowerCase);
}

/** Whether the file at an absolute path holds credentials, or is a link to one that does. A folder does not. */
export function isCredentialFile(path: string): boolean {
  try {
    const target = realpathSync.native(path);
    // A Python environment is often a folder called .env.
    if (isCredentialPath(path) || isCredentialPath(target)) return !statSync(target).isDirectory();
    return MAY_BE_KEY.test(target.toLowerCase()) && statSync(target).isFile() && holdsPrivateKey(target);
  } catch {
    // The file is missing or unreadable for now, so only its name can tell.
    return isCredentialPath(path);
  }
}

/** As `isCredentialFile`, and quicker, for a plain file whose path has no link in it. */
export function holdsCredentials(path: string): boolean {
  try {
    return isCredentialPath(path) || (MAY_BE_KEY.test(path.toLowerCase()) && holdsPrivateKey(path));
  } catch {
    // What cannot be read gives nothing away.
    return false;
  }
}

/** Whether a file of any name in this folder counts as holding credentials, as in .ssh and .gnupg. */
export const isCredentialFolder = (path: string): boolean => isCredentialPath(`${path}/file`);

function holdsPrivateKey(path: string): boolean {
  const file = openSync(path, "r");
  try {
    const size = readSync(file, keyBuffer);
    return size <= LARGEST_KEY_BYTES && PRIVATE_KEY.test(keyBuffer.toString("latin1", 0, size));
  } finally {
    closeSync(file);
  }
}

const SETTINGS_FILE = /\.(json|ya?ml|toml|ini|conf|cfg|properties|tfvars|csv|tsv)$/i;

/** Whether an ordinary file is of a type that may hold a credential among its other settings or data. */
export const isSettingsFile = (path: string): boolean => SETTINGS_FILE.test(path);
