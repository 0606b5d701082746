DELETE FROM stored_plan
