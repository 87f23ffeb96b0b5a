#!/usr/bin/env bash
# examples_test.sh PART PROGRAMS SOURCE [REFERENCE_DATA]: runs the examples as a user would.
set -euo pipefail
part=$1 source=$3 reference=${4:-}
PATH=$2:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# prints PATTERN COMMAND...: the command succeeds, and its output matches.
prints() {
  "${@:2}" > out.txt
  grep -qE -- "$1" out.txt || { cat out.txt; echo "FAILED: ${*:2} should print $1"; exit 1; }
}
# refuses PATTERN COMMAND...: the command fails, and says this on stderr.
refuses() {
  if "${@:2}" > /dev/null 2> err.txt || ! grep -qE -- "$1" err.txt; then cat err.txt; echo "FAILED: ${*:2} should refuse with $1"; exit 1; fi
}
# within LABEL LOW HIGH: the last output has a number in that range on the line with the label.
within() { awk -v label="$1" -v low="$2" -v high="$3" 'index($0, label) { print; ok = $NF + 0 >= low && $NF + 0 <= high } END { exit !ok }' out.txt; }

tutorials() {
  prints 'Tomorrow: 3.516' quick_start
  prints 'ratio' vectorization --size 10000
  prints '4.25 GW \(95% interval 3.23 to 5.27' peak_demand
  grep -q 'Instruction set: ' out.txt
  prints 'degree used +79' polynomial_demand --degree 193
  within 'effective degrees of freedom' 2 6
  prints 'Degree 3, RMSE 5\.' cubic_fit
  prints 'RMSE with it +0\.5' regularization
  prints '100000 simulated meters' meter_response
  within 'clearly cools' 0.39 0.41
  [ "$(grep -l '</svg>' pictures/*.svg | wc -l)" = 16 ]
  prints 'gnuplot is not installed' env PATH=/nowhere "$(command -v peak_demand)"
  grep -q '4.25 GW' out.txt
  refuses 'no such file' peak_demand nowhere
  generate_data .
  cmp data1.txt "$source/data/data1.txt"
}

tables() {
  local name="it's \`touch x\`@y_1"
  printf '"";"%s";kind;note;y\n1;1,5;a;p;2\n2;2;b;q;5\n3;4;a;r;4,5\n4;NA;b;s;1\n5;5;b;t;8\n6;7;a;u;7\n' "$name" > odd.csv
  refuses 'line 5, column 1.*missing' fit_table odd.csv --target y
  prints 'Dropped 1 rows' fit_table odd.csv --target Y --categories kind --drop-missing --save model.json
  grep -q 'Left out "": row labels' out.txt
  grep -q 'Left out "note"' out.txt
  grep -q '^kind=b ' out.txt
  prints 'fit.svg' fit_table odd.csv --target "$name" --features y --drop-missing --plots .
  grep -qF "$name" fit.svg
  grep -q '</svg>' qq.svg
  [ ! -e x ]
  printf 'KIND,"%s"\nb,NA\nb,5\n' "$name" > new.csv
  prints '^2,7\.8919[0-9]*,[0-9.]+,[0-9.]+$' fit_table new.csv --model model.json --drop-missing
  printf 'kind,"%s"\nc,5\n' "$name" > new.csv
  refuses 'line 2, column 0.*"c" is not one of the known' fit_table new.csv --model model.json
  refuses 'overwrite' fit_table odd.csv --target y --save odd.csv
  refuses 'no column is named "z"' fit_table odd.csv --target z

  local data=$source/data/data.txt
  prints '^temperature +0.0794486 +0.00542444' fit_table "$data" --target 2
  prints 'z\(temperature\)\*z\(population\)' fit_table "$data" --target demand --degree 2 --weights population --features 0,1
  prints '^temperature +0.0794486 +0.00542444' fit_table <(cat "$data") --formula 'demand ~ .' --save model.json
  prints '^80,[0-9.]+,[0-9.]+,[0-9.]+$' fit_table "$data" --model <(cat model.json)
  refuses 'did you mean "temperature"' fit_table "$data" --formula 'demand ~ temprature'
  for method in ridge lasso nonnegative huber quantile; do
    prints 'temperature +0\.0[78]' fit_table "$data" --target demand --method $method --save model.json
    prints '^80,[0-9.]+$' fit_table "$data" --model model.json
  done
  local seeded=$source/tests/expected/formulas.csv  # with R's errors
  prints '^x +1.07344 +0.324187 ' fit_table "$seeded" --formula 'y ~ x * h + z' --weights w --errors HC3
  prints '^x +1.07344 +0.247187 ' fit_table "$seeded" --formula 'y ~ x * h + z' --weights w --cluster nest,u
    prints '^x +[0-9.]+ +0.232682 ' fit_table "$source/tests/expected/panels.csv" --formula 'y ~ x | region + worker + year' --cluster region --save model.json
  printf 'x,region,worker,year\n0,3,3,2003\n' > new.csv
  prints '^1,6[0-9][0-9]\.[0-9]+$' fit_table new.csv --model model.json
  prints '^f=lo ' fit_table "$seeded" --target y
  printf 'a,a,y\n1,2,3\n2,1,5\nNA,1,1\n4,4,9\n5,9,11\n' > twice.csv
  prints '^a \(column 0\) +2 ' fit_table twice.csv --target y --drop-missing
  printf 'x,kind\n1,b\n' > new.csv
  prints '^1,[-0-9.]+,' fit_table new.csv --model "$source/tests/io/saved/version1/fit_table.json"

  mkdir home
  echo 'set datafile separator ";"' > home/.gnuplotrc
  cp home/.gnuplotrc home/.gnuplot
  for name in "y''" "'peak" 'a\nb"'; do
    printf 'x|%s\n1|2\n2|3\n3|5\n' "$name" > quotes.csv
    HOME=$work/home prints 'qq.svg' fit_table quotes.csv --target 1 --plots .
    prints 'qq.svg' fit_table quotes.csv --target "$name" --plots .
    grep -qF "$name" <(sed 's/&quot;/"/g' fit.svg)
  done

  awk 'BEGIN { print "x,id,y"; for (i = 0; i < 100000; ++i) print i % 7 ",p" i % 20000 "," 3 * (i % 7) + i % 20000 % 11 }' > many.csv
  prints '^x +3$' fit_table many.csv --target y
  # Longer than a chunk, with a category that only the last row has.
  awk 'BEGIN { print "x,kind,y"; for (i = 0; i < 1400000; ++i) print i ",a," 2 * i + i % 2; print "0,A0,7" }' > long.csv
  prints '^kind=a +-6.5 ' fit_table long.csv --target y
  prints '\[#+ +\] [0-9]+%' script -qec 'fit_table long.csv --target y --features x' /dev/null
}

forecast() {
  local data=$source/data/daily_demand.csv
  prints 'Forecast for 2026-01-01 at a high of 30' demand_forecast --temperature 30
  within 'inside the 95%' 93 97
  tail -n +3 out.txt > sorted.txt
  { echo 'when,high,MW'; tail -n +3 "$data" | sort -t, -k2; } > shuffled.csv
  refuses 'name it with --date-column' demand_forecast shuffled.csv
  demand_forecast shuffled.csv --temperature 30 --date-column when --temperature-column high --load-column 2 | tail -n +3 | cmp - sorted.txt
  grep -v '^2025-03-0' "$data" > gaps.csv
  prints 'scored on 355 days of 2025' demand_forecast gaps.csv
  { cat "$data"; echo '2023-05-05,20,2'; } > twice.csv
  refuses '2023-05-05 is on both line' demand_forecast twice.csv
  { echo 'Date,Attempts,MaxTemp,Demand'; tail -n +3 "$data" | sed 's/,/,1,/'; } > named.csv
  prints 'temperature "MaxTemp", load "Demand"' demand_forecast named.csv
  sed '1s/Attempts/Solar load/' named.csv > two_loads.csv
  refuses 'name it with --load-column' demand_forecast two_loads.csv
  sed '9s/,1,[^,]*,/,1,-99.9,/' named.csv > coded.csv
  refuses 'line 9: this is no temperature' demand_forecast coded.csv
  prints 'Dropped 1 rows' demand_forecast coded.csv --missing=-99,9 --drop-missing
  head -n 500 "$data" > short.csv
  refuses 'full calendar year' demand_forecast short.csv

  # Megawatts, and a load that falls by a fifth on the 10th of each month.
  awk -F, 'NR == 2; NR > 2 { print $1 "," $2 "," 40000 * $3 * ($1 ~ /-10$/ ? 0.8 : 1) }' "$data" > nation.csv
  prints 'RMSE of the model +[3-9],[0-9]{3}$' demand_forecast nation.csv
  { grep -o '^.*-10,' nation.csv | tr -d ,; echo 2026-01-01; } > holidays.csv
  prints 'RMSE of the model +[12],[0-9]{3}$' demand_forecast nation.csv --holidays holidays.csv --output daily.csv
  grep -q '2026-01-01, a holiday,' out.txt
  [ "$(wc -l < daily.csv)" = 367 ]
  awk -F, 'NR == 1 { print $0 ",Holiday" } NR > 1 { print $0 "," ($1 ~ /-10$/ ? "Feast" : "") }' nation.csv > marked.csv
  demand_forecast marked.csv --output marked_daily.csv > /dev/null
  cmp <(head -n 365 daily.csv) <(head -n 365 marked_daily.csv)
  refuses 'would overwrite' demand_forecast nation.csv --output ./nation.csv
}

# hours FORMAT: the time in Berlin, temperature and load of each hour from 2023 to 25 October 2025,
# less a few days. The clocks go back on the day after.
hours() {
  seq 1672527600 3600 1761426000 | sed 's/^/@/' > instants.txt
  paste -d, <(TZ=CET-1CEST,M3.5.0,M10.5.0/3 date -f instants.txt +%H,%u) <(TZ=${2:-CET-1CEST,M3.5.0,M10.5.0/3} date -f instants.txt "+$1") \
    <(TZ=CET-1CEST,M3.5.0,M10.5.0/3 date -f instants.txt +%F) |
    awk -F, -v OFS=, -v dates="${2:-}" '{
      seed = (seed * 16807 + 1) % 2147483647; noise = seed / 2147483647 - 0.5; weather = 0.99 * weather + noise
      air = 12 - 10 * cos(NR / 1395) - 4 * cos($1 / 3.82) + weather; seed = (seed * 16807 + 1) % 2147483647
      load = (900 + (air - 16) ^ 2) * (1 + 0.4 * exp(-($1 - 18) ^ 2 / 4)) * ($2 > 5 ? 0.85 : 1) * (1 + 0.04 * (seed / 2147483647 - 0.5))
      if (NR < 12000 || NR > 12100) print $3 (NF > 4 ? "," $4 : "") (dates ? "," $NF : ""), air, load }'
}

hourly() {
  { echo time,temperature,load; hours %FT%H:%M%:z; } > offsets.csv
  printf 'time,temperature\n' > weather.csv
  for hour in 00 03 06 09 12 15 18 21; do echo "2025-10-26T$hour:00+0$((10#$hour < 3 ? 2 : 1)):00,5"; done >> weather.csv
  prints 'peak +[0-9,]+ at 18:00' demand_forecast offsets.csv --temperatures weather.csv --output offsets_out.csv
  within 'MAPE of the model' 0.9 1.3
  within 'inside the 95%' 93 97
  [ "$(grep -c '^2025-10-26' offsets_out.csv)" = 25 ]
  [ "$(grep -c '^2024-03-31' offsets_out.csv)" = 23 ]

  prints 'at a high of 5$' demand_forecast offsets.csv --temperatures <(sed 's/+0.:00//' weather.csv)

  { echo time,date,temperature,load; hours %FT%H:%MZ UTC; } > utc.csv
  demand_forecast utc.csv --temperatures weather.csv --output utc_out.csv > /dev/null
  cmp offsets_out.csv utc_out.csv
  { echo time,temperature,load; hours '%F %H:%M'; } > local.csv
  { echo date,hour,temperature,load; hours %F,%H; } > split.csv
  for name in local split; do
    prints 'at 18:00' demand_forecast $name.csv --output ${name}_out.csv
    within 'MAPE of the model' 0.9 1.3
  done
  cmp local_out.csv split_out.csv

  # A forecast rests on no load that is less than a day old.
  awk -F, -v OFS=, '$1 >= "2024-07-01T06" { $3 *= NR > 1 ? 2 : 1 } NR == 1 { $3 = "load" } 1' OFMT=%.9g offsets.csv > doubled.csv
  demand_forecast doubled.csv --output doubled_out.csv > /dev/null
  until_then() { sed '/^2024-07-02T06/,$d' "$1" | cut -d, -f1-5; }
  cmp <(until_then offsets_out.csv) <(until_then doubled_out.csv)

  refuses 'must cover 2025-10-26' demand_forecast offsets.csv --temperatures <(head -n 5 weather.csv)
  refuses '2023-01-01 at 12:00 is on both line 14 and' demand_forecast <(cat offsets.csv; sed -n 14p offsets.csv)
  refuses 'not a whole number of steps' demand_forecast <(sed '14s/12:00/12:20/' offsets.csv)
}

distributed() {
  for part in 0 1 2; do awk -v part=$part 'NR == 2 || (NR > 2 && NR % 3 == part)' "$source/data/data.txt" > part$part.txt; done
  prints '^temperature +0.0794486 +0.00542444' mpiexec -n 2 distributed_fit --target demand part?.txt
}

originals() {
  prints '27.897655, 26.674681' peak_demand "$reference/peak-demand"
  prints 'degree 73 +2.41038604553' polynomial_demand "$reference/peak-demand"
  prints 'days of 2017' demand_forecast "$reference/demand/temp_demand.csv"
  within 'RMSE of the model' 0 0.066
  within 'inside the 95%' 93 97
  within 'under the 90th' 85 95
  prints 'days of 2014' demand_forecast "$reference/demand/vic_elec.csv"
  within 'MAPE of the model' 0 2.6
  within 'inside the 95%' 93 97

  # Hong's model, saved by one run and used by another on one week with its columns reversed.
  local load=$reference/demand/vic_elec.csv
  prints 'Saved' fit_table "$load" --save hong.json \
    --formula 'Demand ~ trend(Time) + weekday(Date) * hour(Time) + poly(Temperature, 3) * (month(Date) + hour(Time))'
  head -n 300 "$load" | awk -F, '{ print $5 "," $4 "," $2 }' > week.csv
  fit_table "$load" --model hong.json > all.csv
  fit_table week.csv --model hong.json | cut -d, -f1,2 | cmp - <(head -n 300 all.csv | cut -d, -f1,2)
}

$part
