package diagnose

import "terraform.local/asplanned/internal/timeline"

func knownInPlan(*timeline.Object, *graph) []Diagnosis { return nil }

func withKnownFaults(_ *timeline.Object, own []Diagnosis) []Diagnosis { return own }
