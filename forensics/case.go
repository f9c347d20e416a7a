package forensics

import (
	"context"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
)

func loadWithCases(ctx context.Context, paths []string, options evidence.Options) (*evidence.Set, error) {
	return evidence.Load(ctx, paths, options)
}
