package match

import "github.com/stubsmith/stubsmith/builder/block"

// notable is the size below which a cost is not worth estimating, or recording.
const notable = 1 << 10

// weigh guesses the compressed size of what was added to a program's streams.
func weigh(before, after [][]byte) (weight int64) {
	for i, stream := range after {
		added := stream[len(before[i]):]
		size := len(added) / 2
		if len(added) >= notable {
			size, _ = block.Estimate(added) // if that fails, so will compressing
		}
		weight += int64(size)
	}
	return weight
}

// share divides a block's stored bytes by the weights.
func share(stored int, weights []int64) []int64 {
	var total int64
	for _, weight := range weights {
		total += weight
	}
	costs := make([]int64, len(weights))
	for i, weight := range weights {
		if cost := weight * int64(stored) / max(total, 1); cost >= notable {
			costs[i] = cost
		}
	}
	return costs
}
