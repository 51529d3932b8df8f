import { stem } from "./terms.ts";

/** Everyday words that people use for one another when they ask for something to be done. */
const GROUPS = `delete remove erase rm drop discard
create make new generate
add append insert
get fetch retrieve obtain
show display print view
list enumerate
search find lookup locate look
update edit modify change
write save store
read open load
copy duplicate clone
move rename
run execute launch start
stop kill terminate quit
pause stop
resume continue
send post publish
buy purchase order shop
book reserve reservation
calculate compute
convert transform
compare diff difference
merge combine join concatenate
sort order rank
count number many
sum total
average mean
unique distinct duplicate
replace substitute
check verify validate test
compress zip archive
extract unzip unpack decompress
summarize summarise summary
analyze analyse analysis
recommend suggest
folder directory dir
picture image photo png jpg
presentation slide powerpoint ppt pptx
spreadsheet excel xlsx
document docx
markdown md
yaml yml
movie film
song track music
video clip
email mail
message chat
person people
user account profile
me my mine
company business organization
repository repo
issue bug ticket
task todo
note memo remember
job career
meeting event appointment
article paper
news headline
website site webpage web
url link
info information detail
config configuration setting
docs documentation manual
statistics stats
database db
application app program
environment env
latest recent newest
popular trending hot top
big large size largest biggest
price cost
weather forecast
trip travel
car vehicle
crypto cryptocurrency
location place
time date
like favorite favourite`;

/** Stemming every group would slow each start, so only the groups that begin the same way as the term are stemmed. */
export function synonymsOf(term: string): string[] {
  const start = term.slice(0, Math.max(2, term.length - 1));
  const near = GROUPS.split("\n").filter((group) => group.startsWith(start) || group.includes(` ${start}`));
  const groups = near.map((group) => group.split(" ").map(stem)).filter((group) => group.includes(term));
  return [...new Set(groups.flat())].filter((other) => other !== term);
}
