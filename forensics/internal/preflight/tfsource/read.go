// Package tfsource reads from Terraform's source files the two things that a plan
// lacks: where each resource is declared, and which storage account holds the state.
package tfsource

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/azforensics/azforensics/forensics/result"
)

const accountSetting = "storage_account_name"

// Configuration is what was found. The zero value is none.
type Configuration struct {
	// Blocks places each resource block, by its address without keys.
	Blocks        map[string]result.Citation
	StateAccounts []string
}

// Read reads a root module and the local modules that it calls. What does not
// parse is passed over: the sources only add to a plan that Terraform has made of them.
func Read(dir string) (Configuration, error) {
	c := Configuration{Blocks: map[string]result.Citation{}}
	if err := c.readModule(dir, "", nil); err != nil {
		return c, err
	}
	// terraform init keeps the backend's settings here, those given on its command line too.
	text, err := readText(filepath.Join(dir, ".terraform", "terraform.tfstate"))
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	c.addAccount(gjson.GetBytes(text, "backend.config."+accountSetting).Str)
	return c, err
}

// ReadBackend adds the account named in a file of the kind that terraform init -backend-config takes.
func (c *Configuration) ReadBackend(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	name := gjson.GetBytes(text, accountSetting).Str
	if !gjson.ValidBytes(text) {
		name = literal(parse(path, text), accountSetting)
	}
	if name == "" {
		return fmt.Errorf("%s does not set %s", path, accountSetting)
	}
	c.addAccount(name)
	return nil
}

func (c *Configuration) addAccount(name string) {
	if name != "" {
		c.StateAccounts = append(c.StateAccounts, name)
	}
}

func readText(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	return text, err
}

func parse(path string, text []byte) *hclsyntax.Body {
	file, _ := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	return file.Body.(*hclsyntax.Body)
}

func literal(body *hclsyntax.Body, name string) string {
	if attribute := body.Attributes[name]; attribute != nil {
		if value, problems := attribute.Expr.Value(nil); !problems.HasErrors() && value.Type() == cty.String && !value.IsNull() {
			return value.AsString()
		}
	}
	return ""
}

func (c *Configuration) readModule(dir, prefix string, callers []string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	callers = append(slices.Clip(callers), filepath.Clean(dir))
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); entry.IsDir() || extension != ".tf" && extension != ".tofu" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := readText(path)
		if err != nil {
			return err
		}
		for _, block := range parse(path, text).Blocks {
			c.readBlock(block, dir, prefix, callers)
		}
	}
	return nil
}

func (c *Configuration) readBlock(block *hclsyntax.Block, dir, prefix string, callers []string) {
	switch {
	case block.Type == "resource" && len(block.Labels) == 2:
		// The mode is the line to mend, where there is one.
		place := block.TypeRange
		if mode := block.Body.Attributes["deployment_mode"]; mode != nil && literal(block.Body, mode.Name) != "Incremental" {
			place = mode.SrcRange
		}
		c.Blocks[prefix+strings.Join(block.Labels, ".")] = result.Citation{File: filepath.ToSlash(place.Filename), Line: place.Start.Line}
	case block.Type == "module" && len(block.Labels) == 1:
		address := prefix + "module." + block.Labels[0]
		c.Blocks[address] = result.Citation{File: filepath.ToSlash(block.TypeRange.Filename), Line: block.TypeRange.Start.Line}
		source := literal(block.Body, "source")
		if module := filepath.Join(dir, source); strings.HasPrefix(source, ".") && !slices.Contains(callers, module) {
			_ = c.readModule(module, address+".", callers) // a missing module is placed at its call
		}
	case block.Type == "terraform" && prefix == "":
		for _, inner := range block.Body.Blocks {
			if inner.Type == "backend" && slices.Equal(inner.Labels, []string{"azurerm"}) {
				c.addAccount(literal(inner.Body, accountSetting))
			}
		}
	}
}

// Place returns where an address without keys is declared, or else the nearest module call that leads to it.
func (c Configuration) Place(address string) (result.Citation, bool) {
	for steps := strings.Split(address, "."); len(steps) >= 2; steps = steps[:len(steps)-2] {
		if place, ok := c.Blocks[strings.Join(steps, ".")]; ok {
			return place, true
		}
	}
	return result.Citation{}, false
}
