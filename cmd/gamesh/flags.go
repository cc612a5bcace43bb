package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gamesh/gamesh/lang"
)

const usage = `gamesh: learning in continuous games

Usage:
  gamesh                 open the prompt; type help there for the language
  gamesh a.game          run a script (- or a pipe: standard input)

Flags, before or after the script:
  -e TEXT                run the text, after the script if any; repeat for more lines
  -i                     open the prompt afterwards
  --set NAME=VALUE       override a param, as in --set a=20; repeat for more
  --json                 write one JSON object a line
  --shard K/N            run only share K of N of every sweep's rows
  --examples             list the built-in games
  --example NAME         run one
  --show-example NAME    print one
  --version, --help
`

// config is what the command line asks for.
type config struct {
	reply       string // if set, all there is to do is to print it
	file        string
	text        string // of -e
	overrides   []override
	shard       lang.Shard
	json        bool
	interactive bool
}

type override struct{ name, value string }

// parseFlags returns an error only for bad usage. (Package pflag would take the
// flags in any place, but it imports net, and so links the binary dynamically.)
func parseFlags(args []string) (c config, err error) {
	flags := c.flagSet()
	var files []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return config{reply: usage}, nil
		} else if err != nil {
			return c, err
		}
		if flags.NArg() == 0 {
			break
		}
		files, args = append(files, flags.Arg(0)), flags.Args()[1:]
	}
	if c.reply == "" {
		err = c.chooseInput(files)
	}
	return c, err
}

// flagSet returns the flags that fill in c. They are described in usage.
func (c *config) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("gamesh", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&c.interactive, "i", false, "")
	flags.BoolVar(&c.json, "json", false, "")
	flags.Func("set", "", c.addOverride)
	flags.Func("shard", "", c.setShard)
	flags.Func("e", "", func(line string) error {
		c.text += line + "\n"
		return nil
	})
	flags.Func("example", "", func(name string) error {
		example, err := findExample(name)
		c.file = example.Path
		return err
	})
	flags.Func("show-example", "", func(name string) error {
		example, err := findExample(name)
		c.reply = example.Text
		return err
	})
	for name, reply := range map[string]func() string{"examples": listExamples, "version": version} {
		flags.BoolFunc(name, "", func(string) error {
			c.reply = reply()
			return nil
		})
	}
	return flags
}

func (c *config) chooseInput(files []string) error {
	for _, file := range files {
		if c.file != "" || file == "" {
			return fmt.Errorf("expected one script, but found %q; a script can include others, and --set NAME=VALUE overrides a param", file)
		}
		c.file = file
	}
	switch {
	case c.file != "" || c.text != "":
	case !c.interactive && !isTerminal(os.Stdin):
		c.file = "-"
	case c.overrides != nil:
		return errors.New("--set needs a script whose param it overrides")
	default:
		c.interactive = true
	}
	return nil
}

func (c *config) addOverride(arg string) error {
	name, value, _ := strings.Cut(arg, "=")
	if name = strings.TrimSpace(name); name == "" || strings.TrimSpace(value) == "" {
		return errors.New("expected NAME=VALUE, as in a=20")
	}
	c.overrides = append(c.overrides, override{name, value})
	return nil
}

func (c *config) setShard(arg string) error {
	k, n, _ := strings.Cut(arg, "/")
	index, err1 := strconv.Atoi(k)
	count, err2 := strconv.Atoi(n)
	if err1 != nil || err2 != nil || index < 1 || index > count {
		return errors.New("expected K/N with K from 1 to N, as in 2/8")
	}
	c.shard = lang.Shard{Index: index, Count: count}
	return nil
}
