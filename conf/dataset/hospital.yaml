# Synthetic records in the shape of the paper's: a row for each day of each stay, in 152 columns.
# To describe a table of your own, copy this file, put `path: visits.csv` for `builtin` and `rows`, and give the copy
# to `dvfi run`. docs/preparation.md lists every key.
name: hospital
builtin: hospital
rows: 46917 # 4,592 episodes; the paper's table has 938296 rows

target: discharge_outcome
group: patient_id # no patient is in both the training and the test rows
kinds:
  episode_id: identifier

collapse_by: [patient_id, episode_id] # a row a stay; its beds and wards become sets
durations: # new column: [start, end]
  episode_days: [admitted, discharged]
  screen_days: [first_screen, last_screen]
nights:
  nights_stayed: [admitted, census_date]
drop_later: [census_date] # needed only to count the nights

holiday_country: IE
sample: 4592
