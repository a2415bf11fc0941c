export interface Finding {
  name: string;
  /** Only a problem stops gketest from working. A check is skipped when it cannot be made yet. */
  status: 'ok' | 'warning' | 'problem' | 'skipped';
  detail: string;
  fix: string | null;
}

export function finding(name: string, status: Finding['status'], detail: string, fix?: string): Finding {
  return { name, status, detail, fix: fix ?? null };
}
