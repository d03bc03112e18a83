package dialect

// hints says how the instrumentation of the dialects that were seen is made to record content.
func (r *Reader) hints(seen dialectSet) (hints []string) {
	general := "no built-in dialect fits these spans: name the attributes that hold their content under keys"
	for i, d := range r.dialects {
		switch {
		case seen&(1<<i) == 0 || d.hint == "":
		case d.general:
			general = d.hint
		default:
			hints = append(hints, d.hint)
		}
	}
	if hints == nil {
		return []string{general}
	}
	return hints
}

// dialectSet has a bit for each of a Reader's dialects.
type dialectSet uint64
