/** A length of time to read at a glance: `0.4s`, `42s`, `5m07s`, `3h20m`, `2d04h`. */
export function elapsed(seconds: number): string {
  if (seconds < 9.95) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string): string => {
    const rest = String(Math.floor((whole % large) / small)).padStart(2, '0');
    return `${Math.floor(whole / large)}${largeUnit}${rest}${smallUnit}`;
  };
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(60, 'm', 1, 's');
  return whole < 86_400 ? pair(3600, 'h', 60, 'm') : pair(86_400, 'd', 3600, 'h');
}

export function age(createdAt: string | null, now: number): string {
  return createdAt === null ? '-' : elapsed(Math.max(0, Math.round((now - Date.parse(createdAt)) / 1000)));
}

export function timeLeft(expiresAt: string | null, now: number): string {
  if (expiresAt === null) return 'no expiry';
  const seconds = Math.round((Date.parse(expiresAt) - now) / 1000);
  return seconds > 0 ? elapsed(seconds) : `expired ${elapsed(Math.abs(seconds))} ago`;
}
