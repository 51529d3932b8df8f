// The server's suggestions are written for the command line. Where the page has a control for the same thing, this
// names that control. Advice that only a terminal can follow, such as setting up a model, is left as it is.

const REWORDINGS: [advice: RegExp, onThePage: string][] = [
  [/add --overwrite to/, "tick “Replace a plan of that name” to"],
  [/resume with --retry STEP or --skip STEP/, "press Resume, and choose Run again or Skip"],
  [
    /run `behest jobs resume [^`]*--retry[^`]*` if it did not, or `--skip[^`]*`/,
    "choose Run again if it did not, or Skip",
  ],
  [/with `behest jobs resume JOB --retry STEP`/, "with Resume"],
  [/To continue from here: `behest jobs resume \w+`/, "Resume continues from here."],
  [/To run a failed step again, add --retry '[^']*'\. /, ""],
  [/Resume without --retry, or start/, "Start"],
  [/(a new job)(, run| with) `behest execute \w+`( in .*, with --cwd)?/, "$1 with Replay"],
  [/Run `behest jobs cancel \w+` first/, "Cancel it first"],
  [/(Run|Follow it with) `behest jobs watch \w+`\./, "Its page follows it."],
  [/with `behest plans edit( \w+)?`/, "with Edit"],
  [/use `behest ask --revise [^`]*`/, "use Revise on the plan's page"],
  [/with `behest plan \w+`/, "on the plan's page"],
  [/ at \S+ or with `behest plans approve \w+`\. Then execute \w+\./, " on this page."],
  [/Review it at \S+, or send the same request with "yes": true\./, "Review it, and press Approve and run."],
  [/give the id of the undo's own job: see `behest jobs list`/, "press Redo on the undo's own job"],
  [/See `behest (job|plan)s list`\./, "See the list of $1s."],
  [/Try `behest search [^`]*`\./, "Search the Catalogue."],
  [/(See|find one with) `behest search[^`]*`/, "Search the Catalogue"],
  [/against `behest inspect[^`]*`/, "against its page in the Catalogue"],
  [/add --input (\S+)=…/, "give `$1` a value"],
  [/ --explain shows each draft\./, ""],
];

export const adviceForThePage = (suggestion: string): string =>
  REWORDINGS.reduce((text, [advice, onThePage]) => text.replace(advice, onThePage), suggestion);
