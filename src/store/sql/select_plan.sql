SELECT key, is_tip FROM stored_plan ORDER BY release_order
