package forensics_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/azforensics/azforensics/forensics/result"
)

var rounds = flag.Int("rounds", 3, "how many seeded rounds each property gets on each incident")

func attributions(r *result.Result) []string {
	var lines []string
	for _, d := range r.Deletions {
		lines = append(lines, fmt.Sprintln(strings.ToLower(d.ResourceID), d.Outcome, d.Cause, d.Via, strings.ToLower(d.DeletedWith), d.Confidence))
	}
	slices.Sort(lines)
	return lines
}

// splitLog returns the records of an Activity Log file, and a way to write some of them as a file of the same shape.
func splitLog(name string, data []byte) (records []string, join func([]string) string) {
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	switch {
	case strings.HasSuffix(name, ".csv"):
		return lines[1:], func(rows []string) string { return lines[0] + "\n" + strings.Join(rows, "\n") + "\n" }
	case strings.HasSuffix(name, "PT1H.json"):
		return lines, func(rows []string) string { return strings.Join(rows, "\n") + "\n" }
	}
	var page struct{ Value []json.RawMessage }
	if !strings.HasPrefix(name, "activity-log") || json.Unmarshal(data, &page) != nil {
		return nil, nil
	}
	for _, record := range page.Value {
		records = append(records, string(record))
	}
	return records, func(rows []string) string { return `{"value":[` + strings.Join(rows, ",") + "]}" }
}

var (
	resourceIDs    = regexp.MustCompile(`(?i)/subscriptions/[\w./-]+`)
	correlationIDs = regexp.MustCompile(`(?i)"correlationId": ?"[^"]+"`)
)

func recase(random *rand.Rand, text string) string {
	change := []func(string) string{strings.ToUpper, strings.ToLower, strings.Clone}[random.IntN(3)]
	text = resourceIDs.ReplaceAllStringFunc(text, change)
	return correlationIDs.ReplaceAllStringFunc(text, func(field string) string {
		key, value, _ := strings.Cut(field, ":")
		return key + ":" + change(value)
	})
}

// scramble shuffles, duplicates, re-cases and splits the evidence, under names that sort in another order.
func scramble(random *rand.Rand, files fstest.MapFS) fstest.MapFS {
	scrambled := fstest.MapFS{}
	put := func(text string) {
		scrambled[fmt.Sprintf("%016x", random.Uint64())] = &fstest.MapFile{Data: []byte(text)}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		records, join := splitLog(name, files[name].Data)
		if records == nil {
			for copies := range 1 + random.IntN(2) {
				put(recase(random, string(files[name].Data)) + strings.Repeat("\n", copies))
			}
			continue
		}
		parts := make([][]string, 1+random.IntN(4))
		for _, at := range random.Perm(len(records)) {
			for range 1 + random.IntN(4)/3 {
				part := random.IntN(len(parts))
				parts[part] = append(parts[part], recase(random, records[at]))
			}
		}
		for _, part := range parts {
			put(join(part))
		}
	}
	return scrambled
}

func TestOrderCaseAndDuplicatesChangeNothing(t *testing.T) {
	for _, in := range allIncidents(t) {
		want := attributions(investigateFiles(t, in.files, in.scope))
		for seed := range uint64(*rounds) {
			got := attributions(investigateFiles(t, scramble(rand.New(rand.NewPCG(seed, 3)), in.files), in.scope))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, seed %d (-plain +scrambled):\n%s", in.name, seed, diff)
			}
		}
	}
}

// slice cuts each log into stretches of time, so that removing a file can leave a hole in it.
func slice(random *rand.Rand, files fstest.MapFS) fstest.MapFS {
	sliced := maps.Clone(files)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		records, join := splitLog(name, files[name].Data)
		for part := 0; len(records) > 0; part++ {
			size := min(len(records), 10+random.IntN(80))
			delete(sliced, name)
			sliced[fmt.Sprint(name, part)] = &fstest.MapFile{Data: []byte(join(records[:size]))}
			records = records[size:]
		}
	}
	return sliced
}

func TestRemovingFilesNeverConfirmsAnotherCause(t *testing.T) {
	for _, in := range allIncidents(t) {
		for seed := range uint64(3 * *rounds) {
			random := rand.New(rand.NewPCG(seed, 4))
			files := maps.Clone(in.files)
			if seed%2 == 1 {
				files = slice(random, files)
			}
			for _, name := range slices.Sorted(maps.Keys(files)) {
				if len(files) > 1 && random.IntN(3) == 0 {
					delete(files, name)
				}
			}
			for _, fault := range judge(in.Deletions, investigateFiles(t, files, in.scope).Deletions, harmless).faults {
				t.Errorf("%s, seed %d: %s, with %v", in.name, seed, fault, slices.Sorted(maps.Keys(files)))
			}
		}
	}
}
