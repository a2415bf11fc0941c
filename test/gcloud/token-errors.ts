const REFRESH = 'There was a problem refreshing your current auth tokens:';
const ADVICE = '\nPlease run:\n\n  $ gcloud auth login\n\nto obtain new credentials.';

/** What gcloud says when its token source is away for a moment. */
export const SOURCE_AWAY = [
  `${REFRESH} upstream connect error or disconnect/reset before headers${ADVICE}`,
  `${REFRESH} ('Unable to retrieve Identity Pool subject token', 'no healthy upstream')${ADVICE}`,
  `${REFRESH} ('temporarily_unavailable: try later', {})${ADVICE}`,
  `${REFRESH} ('Unable to acquire impersonated credentials', '{\n "error": {\n "code": 503 }}')${ADVICE}`,
  'There was a problem refreshing auth tokens for account a@b.c: Error 502 (Server Error)!!1',
  'Failed to impersonate [a@b.c]. Make sure the account has access. The service is currently unavailable.',
  'gcloud crashed (OperationalError): database is locked',
];

/** What it says when the login is gone. */
export const LOGIN_GONE = [
  `${REFRESH} ('invalid_grant: Token has been expired or revoked.', {'error': 'invalid_grant'})${ADVICE}`,
  `${REFRESH} Reauthentication failed. cannot prompt during non-interactive execution.${ADVICE}`,
  "There was a problem refreshing auth tokens for account ci-503@b.c: ('invalid_grant: Invalid JWT Signature.')",
  'You do not currently have an active account selected.',
];
