package measure

import "testing"

func TestSummaryIsMedianTimeAndHighestPeak(t *testing.T) {
	for _, test := range []struct {
		runs []Cost
		want Cost
	}{
		{[]Cost{{2, 7}}, Cost{2, 7}},
		{[]Cost{{4, 9}, {2, 7}}, Cost{3, 9}},
		{[]Cost{{9, 1}, {1, 8}, {2, 3}}, Cost{2, 8}},
	} {
		if got := summarise(test.runs); got != test.want {
			t.Errorf("summarise(%v) = %v, want %v", test.runs, got, test.want)
		}
	}
}
