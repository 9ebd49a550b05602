package launch

// othersCanWrite does not read access lists.
func othersCanWrite(_, _ string) bool { return false }
