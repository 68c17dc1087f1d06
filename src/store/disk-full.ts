// A quota or a limit on file size reaches SQLite as a failed write, not as a full disk.
const CODES = ["SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "ENOSPC", "EDQUOT", "EFBIG"];

export const DISK_FULL =
  "The database can't be written: its disk is full, or over a quota. What was stored before is intact. " +
  "Free some space, or remove old runs with: ledgerdiff prune";

export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return CODES.includes((error as { code?: string }).code ?? "") || isDiskFull(error.cause);
}
