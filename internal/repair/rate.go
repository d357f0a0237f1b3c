package repair

// rate gives every confirmed patch its confidence, and puts the best first.
func (r *run) rate() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.result.Patches {
		if p := &r.result.Patches[i]; !p.Complete {
			p.Confidence, p.Evidence.Reasons = Low, []string{"Some tests still fail."}
		}
	}
	return nil
}

// rateGiven rates the one confirmed patch, which came from outside. Rivals bear
// on its rating, but never join the result.
func (r *run) rateGiven() error { return r.rate() }
