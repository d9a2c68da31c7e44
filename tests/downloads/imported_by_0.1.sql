BEGIN TRANSACTION;
CREATE TABLE activations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	prompt_id INTEGER, 
	version TEXT NOT NULL, 
	author TEXT NOT NULL, 
	undoes BOOLEAN NOT NULL, 
	made_at DOUBLE NOT NULL, 
	CONSTRAINT fk_activations_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE, 
	CONSTRAINT fk_activations_prompt_id FOREIGN KEY(prompt_id) REFERENCES prompts (id) ON DELETE CASCADE
);
INSERT INTO "activations" VALUES(1,1,NULL,'ea30a51bf6dd','submission',0,1.79906342332298493382e+09);
INSERT INTO "activations" VALUES(2,1,1,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1.79906342333053469659e+09);
INSERT INTO "activations" VALUES(3,1,2,'ec7f5595c6ced2dddd077dc1578e3c7d6bb6a362d3b4181a4985a64f932969d7','submission',0,1.79906342333095717431e+09);
INSERT INTO "activations" VALUES(4,2,NULL,'ea30a51bf6dd','submission',0,1.79906342445286393169e+09);
INSERT INTO "activations" VALUES(5,2,3,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1.79906342445567560195e+09);
INSERT INTO "activations" VALUES(6,3,NULL,'ea30a51bf6dd','submission',0,1.79906342558464503291e+09);
INSERT INTO "activations" VALUES(7,3,4,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1.79906342558774900433e+09);
INSERT INTO "activations" VALUES(8,3,5,'ec7f5595c6ced2dddd077dc1578e3c7d6bb6a362d3b4181a4985a64f932969d7','submission',0,1.79906342558810043337e+09);
INSERT INTO "activations" VALUES(9,4,NULL,'ea30a51bf6dd','submission',0,1.79906342662935805325e+09);
INSERT INTO "activations" VALUES(10,4,6,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1.79906342663189077381e+09);
INSERT INTO "activations" VALUES(11,5,NULL,'ea30a51bf6dd','submission',0,1.79906342762615036965e+09);
INSERT INTO "activations" VALUES(12,5,7,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1799063427.62866);
INSERT INTO "activations" VALUES(13,6,NULL,'ea30a51bf6dd','submission',0,1.79906342870841813087e+09);
INSERT INTO "activations" VALUES(14,6,8,'4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','submission',0,1.79906342871105074882e+09);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0.1');
CREATE TABLE api_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	organisation TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	for_metrics BOOLEAN NOT NULL, 
	made_at DOUBLE NOT NULL, 
	revoked_at DOUBLE, 
	CONSTRAINT uq_api_keys_digest UNIQUE (digest)
);
CREATE TABLE attempts (
	digest TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_attempts PRIMARY KEY (digest)
);
CREATE TABLE attentions (
	person_id INTEGER NOT NULL, 
	response_id INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_attentions PRIMARY KEY (person_id), 
	CONSTRAINT fk_attentions_person_id FOREIGN KEY(person_id) REFERENCES persons (id) ON DELETE CASCADE, 
	CONSTRAINT fk_attentions_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE calibrations (
	version TEXT NOT NULL, 
	model TEXT NOT NULL, 
	content TEXT NOT NULL, 
	CONSTRAINT pk_calibrations PRIMARY KEY (version)
);
INSERT INTO "calibrations" VALUES('ea30a51bf6dd','eaa25bd0eae1','{"off_topic_below":0.07708143622269603,"review_below":0.7728325989202736,"format":1,"model":"eaa25bd0eae1","fitted_on":"2633 answers of sails/responses.csv; 5000 answers of flickr8k/captions.csv","risk":{"false_flags":0.005,"reviews":0.045,"false_word_flags":0.03},"slope":124.9860685758804,"intercept":-1.5979243173014943,"second_reading":[0.0005624315533606545,0.8272165836216376],"straying":[0.07708143622269603,0.7728325989202736],"word_slope":0.8080385303428064,"word_intercept":-1.1820475908734158,"word_threshold":0.7875395747765229}');
CREATE TABLE changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER, 
	proposal_id INTEGER, 
	response_id INTEGER NOT NULL, 
	was TEXT NOT NULL, 
	becomes TEXT NOT NULL, 
	CONSTRAINT fk_changes_proposal_id FOREIGN KEY(proposal_id) REFERENCES proposals (id) ON DELETE CASCADE, 
	CONSTRAINT fk_changes_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE, 
	CONSTRAINT fk_changes_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE counts (
	exam_id INTEGER NOT NULL, 
	facet TEXT NOT NULL, 
	value TEXT NOT NULL, 
	prompt_id INTEGER NOT NULL, 
	by_workers BOOLEAN NOT NULL, 
	responses INTEGER NOT NULL, 
	flagged INTEGER NOT NULL, 
	CONSTRAINT pk_counts PRIMARY KEY (exam_id, facet, value, prompt_id, by_workers), 
	CONSTRAINT fk_counts_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE
);
INSERT INTO "counts" VALUES(1,'unscored','',1,0,8,0);
INSERT INTO "counts" VALUES(1,'unscored','',2,0,8,0);
INSERT INTO "counts" VALUES(2,'unscored','',3,0,3,0);
INSERT INTO "counts" VALUES(3,'unscored','',4,0,2,0);
INSERT INTO "counts" VALUES(3,'unscored','',5,0,2,0);
INSERT INTO "counts" VALUES(4,'unscored','',6,0,7,0);
INSERT INTO "counts" VALUES(5,'unscored','',7,0,4,0);
INSERT INTO "counts" VALUES(6,'unscored','',8,0,2,0);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	destination_id INTEGER NOT NULL, 
	response_id INTEGER NOT NULL, 
	route TEXT, 
	note TEXT, 
	sequence BIGINT NOT NULL, 
	event TEXT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	stage TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	leased_until DOUBLE DEFAULT '0' NOT NULL, 
	error TEXT, 
	CONSTRAINT fk_deliveries_destination_id FOREIGN KEY(destination_id) REFERENCES destinations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_deliveries_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE, 
	CONSTRAINT uq_deliveries_response_id_destination_id UNIQUE (response_id, destination_id)
);
CREATE TABLE destinations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	organisation TEXT NOT NULL, 
	exam_id INTEGER, 
	kind TEXT NOT NULL, 
	address TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	CONSTRAINT fk_destinations_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE
);
CREATE TABLE earlier_revisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	response_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	prompt_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	question TEXT NOT NULL, 
	min_words INTEGER, 
	submitted_at DOUBLE NOT NULL, 
	CONSTRAINT fk_earlier_revisions_prompt_id FOREIGN KEY(prompt_id) REFERENCES prompts (id) ON DELETE CASCADE, 
	CONSTRAINT fk_earlier_revisions_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE exams (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	organisation TEXT NOT NULL, 
	name TEXT NOT NULL, 
	calibration TEXT NOT NULL, 
	CONSTRAINT fk_exams_calibration FOREIGN KEY(calibration) REFERENCES calibrations (version), 
	CONSTRAINT uq_exams_organisation_name UNIQUE (organisation, name)
);
INSERT INTO "exams" VALUES(1,'default','moodle','ea30a51bf6dd');
INSERT INTO "exams" VALUES(2,'default','form','ea30a51bf6dd');
INSERT INTO "exams" VALUES(3,'default','japanese','ea30a51bf6dd');
INSERT INTO "exams" VALUES(4,'default','html','ea30a51bf6dd');
INSERT INTO "exams" VALUES(5,'default','survey','ea30a51bf6dd');
INSERT INTO "exams" VALUES(6,'default','sheet','ea30a51bf6dd');
CREATE TABLE fittings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	alive_until DOUBLE NOT NULL, 
	stage TEXT NOT NULL, 
	done INTEGER DEFAULT '0' NOT NULL, 
	total INTEGER DEFAULT '0' NOT NULL, 
	problem TEXT, 
	CONSTRAINT fk_fittings_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE
);
CREATE TABLE jobs (
	response_id INTEGER NOT NULL, 
	exam_id INTEGER NOT NULL, 
	lane INTEGER NOT NULL, 
	characters INTEGER NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	cap INTEGER DEFAULT '1000000' NOT NULL, 
	lone_crashes INTEGER DEFAULT '0' NOT NULL, 
	lease INTEGER, 
	failure TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (response_id), 
	CONSTRAINT fk_jobs_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
INSERT INTO "jobs" VALUES(1,1,0,232,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(2,1,0,100,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(3,1,0,117,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(4,1,0,34,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(5,1,0,98,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(6,1,0,88,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(7,1,0,90,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(8,1,0,71,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(9,1,0,107,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(10,1,0,119,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(11,1,0,96,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(12,1,0,69,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(13,1,0,115,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(14,1,0,80,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(15,1,0,92,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(16,1,0,71,1.79906342333099603658e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(17,2,0,41,1.79906342445572376255e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(18,2,0,63,1.79906342445572376255e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(19,2,0,47,1.79906342445572376255e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(20,3,0,59,1.79906342558813643452e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(21,3,0,49,1.79906342558813643452e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(22,3,0,53,1.79906342558813643452e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(23,3,0,45,1.79906342558813643452e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(24,4,0,47,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(25,4,0,279,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(26,4,0,99,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(27,4,0,47,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(28,4,0,94,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(29,4,0,11,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(30,4,0,12,1.79906342663193655013e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(31,5,0,25,1.79906342762870526314e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(32,5,0,24,1.79906342762870526314e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(33,5,0,47,1.79906342762870526314e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(34,5,0,41,1.79906342762870526314e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(35,6,0,47,1.7990634287110986709e+09,1000000,0,NULL,NULL);
INSERT INTO "jobs" VALUES(36,6,0,41,1.7990634287110986709e+09,1000000,0,NULL,NULL);
CREATE TABLE leases (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	worker TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
	CONSTRAINT fk_leases_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE
);
CREATE TABLE links (
	digest TEXT NOT NULL, 
	organisation TEXT NOT NULL, 
	person_id INTEGER, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (digest), 
	CONSTRAINT fk_links_person_id FOREIGN KEY(person_id) REFERENCES persons (id) ON DELETE CASCADE
);
CREATE TABLE listings (
	response_id INTEGER NOT NULL, 
	exam_id INTEGER NOT NULL, 
	prompt_id INTEGER NOT NULL, 
	pile INTEGER NOT NULL, 
	CONSTRAINT pk_listings PRIMARY KEY (response_id), 
	CONSTRAINT fk_listings_response_id FOREIGN KEY(response_id) REFERENCES standings (response_id) ON DELETE CASCADE
);
CREATE TABLE lti_nonces (
	nonce TEXT NOT NULL, 
	spent_at DOUBLE NOT NULL, 
	CONSTRAINT pk_lti_nonces PRIMARY KEY (nonce)
);
CREATE TABLE model_answers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	prompt_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT fk_model_answers_prompt_id FOREIGN KEY(prompt_id) REFERENCES prompts (id) ON DELETE CASCADE
);
CREATE TABLE model_files (
	model TEXT NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_model_files PRIMARY KEY (model, name)
);
CREATE TABLE nights (
	night TEXT NOT NULL, 
	CONSTRAINT pk_nights PRIMARY KEY (night)
);
CREATE TABLE overrides (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	response_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	decision TEXT, 
	mark DOUBLE, 
	calibration TEXT NOT NULL, 
	examiner TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	made_at DOUBLE NOT NULL, 
	mark_given BOOLEAN NOT NULL, 
	origin TEXT, 
	person_id INTEGER, 
	restores INTEGER, 
	CONSTRAINT fk_overrides_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE persons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	organisation TEXT NOT NULL, 
	name TEXT NOT NULL, 
	login TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password TEXT, 
	CONSTRAINT uq_persons_organisation_login UNIQUE (organisation, login)
);
CREATE TABLE pictures (
	digest TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_pictures PRIMARY KEY (digest)
);
CREATE TABLE prompts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	picture TEXT NOT NULL, 
	question TEXT DEFAULT '' NOT NULL, 
	min_words INTEGER, 
	CONSTRAINT fk_prompts_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE, 
	CONSTRAINT fk_prompts_picture FOREIGN KEY(picture) REFERENCES pictures (digest), 
	CONSTRAINT uq_prompts_exam_id_name UNIQUE (exam_id, name)
);
INSERT INTO "prompts" VALUES(1,1,'q2','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
INSERT INTO "prompts" VALUES(2,1,'q3','ec7f5595c6ced2dddd077dc1578e3c7d6bb6a362d3b4181a4985a64f932969d7','',NULL);
INSERT INTO "prompts" VALUES(3,2,'q1','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
INSERT INTO "prompts" VALUES(4,3,'q2','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
INSERT INTO "prompts" VALUES(5,3,'q3','ec7f5595c6ced2dddd077dc1578e3c7d6bb6a362d3b4181a4985a64f932969d7','',NULL);
INSERT INTO "prompts" VALUES(6,4,'cat','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
INSERT INTO "prompts" VALUES(7,5,'cat','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
INSERT INTO "prompts" VALUES(8,6,'cat','4668d369e5b6d24b59c1037eb8a206ec81c56e27ba168465f725a8202feea20c','',NULL);
CREATE TABLE proposals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	fitting_id INTEGER NOT NULL, 
	version TEXT NOT NULL, 
	forecast TEXT NOT NULL, 
	calibration TEXT NOT NULL, 
	report BLOB NOT NULL, 
	CONSTRAINT fk_proposals_fitting_id FOREIGN KEY(fitting_id) REFERENCES fittings (id) ON DELETE CASCADE
);
CREATE TABLE responses (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	candidate TEXT, 
	other_columns TEXT, 
	revision INTEGER NOT NULL, 
	prompt_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	question TEXT NOT NULL, 
	min_words INTEGER, 
	submitted_at DOUBLE NOT NULL, 
	CONSTRAINT fk_responses_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE, 
	CONSTRAINT fk_responses_prompt_id FOREIGN KEY(prompt_id) REFERENCES prompts (id) ON DELETE CASCADE, 
	CONSTRAINT uq_responses_exam_id_name UNIQUE (exam_id, name)
);
INSERT INTO "responses" VALUES(1,1,'r62a97ebb7c64','learner1@example.org','{"Last name": "One", "First name": "Learner", "Email address": "learner1@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:15 AM", "Duration": "1 min 35 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'A CAT with green eyes is looking at the camera. It has BROWN FUR & long whiskers.

I think its age is < 5 years. It''s _very_ calm, and I can see:

	* two ears
	* a pink nose','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(2,1,'re6649d019d1e','learner1@example.org','{"Last name": "One", "First name": "Learner", "Email address": "learner1@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:15 AM", "Duration": "1 min 35 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'There is a cup of coffee on the table. A spoon is next to the cup.','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(3,1,'r9b487dbbd37a','learner2@example.org','{"Last name": "Two", "First name": "Learner", "Email address": "learner2@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:15 AM", "Duration": "1 min 35 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cup"}',1,1,'Last summer my family travelled to the mountains by train.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(4,1,'ra2c761f97b20','learner2@example.org','{"Last name": "Two", "First name": "Learner", "Email address": "learner2@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:15 AM", "Duration": "1 min 35 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cup"}',1,2,'','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(5,1,'r93b942073008','learner4@example.org','{"Last name": "Four", "First name": "Learner", "Email address": "learner4@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "2 mins 33 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'The cat has green eyes and striped fur.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(6,1,'r2c89e6e31217','learner4@example.org','{"Last name": "Four", "First name": "Learner", "Email address": "learner4@example.org", "Status": "Finished", "Started": "4 January 2027  10:14 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "2 mins 33 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'A small cup of coffee stands on a saucer with a spoon.','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(7,1,'r2d3357e14a3f','learner3@example.org','{"Last name": "Three", "First name": "Learner", "Email address": "learner3@example.org", "Status": "Finished", "Started": "4 January 2027  10:15 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "11 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'A dog is looking at the camera.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(8,1,'r63462176dce7','learner3@example.org','{"Last name": "Three", "First name": "Learner", "Email address": "learner3@example.org", "Status": "Finished", "Started": "4 January 2027  10:15 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "11 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'Attachments: my answer.txt (39 bytes)','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(9,1,'r7f2a804a97e9','learner5@example.org','{"Last name": "Five", "First name": "Learner", "Email address": "learner5@example.org", "Status": "Finished", "Started": "4 January 2027  10:16 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "10 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'* A cat is looking at me.
	* Its eyes are green.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(10,1,'rf8cc0582ed4a','learner5@example.org','{"Last name": "Five", "First name": "Learner", "Email address": "learner5@example.org", "Status": "Finished", "Started": "4 January 2027  10:16 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "10 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'A cup of coffee is on a red saucer, like in a café.
Attachments: notes.txt (39 bytes)','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(11,1,'r2dbeb6f19074','learner6@example.org','{"Last name": "Six", "First name": "Learner", "Email address": "learner6@example.org", "Status": "Finished", "Started": "4 January 2027  10:16 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "4 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'This is a close photo of a tabby cat.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(12,1,'ra5597152902c','learner6@example.org','{"Last name": "Six", "First name": "Learner", "Email address": "learner6@example.org", "Status": "Finished", "Started": "4 January 2027  10:16 AM", "Completed": "4 January 2027  10:16 AM", "Duration": "4 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'I can see an espresso in a red cup.','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(13,1,'r8d3ba746990b','learner7@example.org','{"Last name": "Seven", "First name": "Learner", "Email address": "learner7@example.org", "Status": "Finished", "Started": "4 January 2027  10:19 AM", "Completed": "4 January 2027  10:19 AM", "Duration": "5 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'''- A cat is looking at the camera.

- It has green eyes.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(14,1,'r0556c9e29b74','learner7@example.org','{"Last name": "Seven", "First name": "Learner", "Email address": "learner7@example.org", "Status": "Finished", "Started": "4 January 2027  10:19 AM", "Completed": "4 January 2027  10:19 AM", "Duration": "5 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'A cup of coffee is on a saucer. See this page.','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(15,1,'r4d66225cff8c','learner2@example.org','{"Last name": "Two", "First name": "Learner", "Email address": "learner2@example.org", "Status": "Finished", "Started": "4 January 2027  10:19 AM", "Completed": "4 January 2027  10:19 AM", "Duration": "5 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,1,'A striped cat has big green eyes.','Describe the picture. Write AT LEAST 10 WORDS.

[Picture A]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(16,1,'rfc561f5e544e','learner2@example.org','{"Last name": "Two", "First name": "Learner", "Email address": "learner2@example.org", "Status": "Finished", "Started": "4 January 2027  10:19 AM", "Completed": "4 January 2027  10:19 AM", "Duration": "5 secs", "Grade/11.00": "Not yet graded", "Question 1": "Which of these is an animal?\n: A cat; A cup", "Response 1": "A cat"}',1,2,'There is a cup of coffee and a spoon.','What is on the table?

[Picture B]',NULL,1.79906342333099603658e+09);
INSERT INTO "responses" VALUES(17,2,'r55e86fe4a0df','p0@example.org','{"Timestamp": "2026/01/05 9:00:40 AM GMT+1", "Email Address": "p0@example.org"}',1,3,'The boy is dancing.','What is the boy doign?',NULL,1.79906342445572376255e+09);
INSERT INTO "responses" VALUES(18,2,'rf6ab19a898de','p1@example.org','{"Timestamp": "2026/01/05 9:01:40 AM GMT+1", "Email Address": "p1@example.org"}',1,3,'I like to travel by train with my family.','What is the boy doign?',NULL,1.79906342445572376255e+09);
INSERT INTO "responses" VALUES(19,2,'r161ffd8f18cb','p2@example.org','{"Timestamp": "2026/01/05 9:02:40 AM GMT+1", "Email Address": "p2@example.org"}',1,3,'He is jumping with music.','What is the boy doign?',NULL,1.79906342445572376255e+09);
INSERT INTO "responses" VALUES(20,3,'rb91ca9a5af87',NULL,'{"\u30bf\u30a4\u30e0\u30b9\u30bf\u30f3\u30d7": "2026/03/02 9:01:11", "\u30e1\u30fc\u30eb\u30a2\u30c9\u30ec\u30b9": "one@example.org"}',1,4,'A cat with green eyes is looking at the camera.','写真1を説明してください',NULL,1.79906342558813643452e+09);
INSERT INTO "responses" VALUES(21,3,'rebd0feeb5022',NULL,'{"\u30bf\u30a4\u30e0\u30b9\u30bf\u30f3\u30d7": "2026/03/02 9:01:11", "\u30e1\u30fc\u30eb\u30a2\u30c9\u30ec\u30b9": "one@example.org"}',1,5,'There is a cup of coffee on a saucer.','写真2を説明してください',NULL,1.79906342558813643452e+09);
INSERT INTO "responses" VALUES(22,3,'r827e128c4eaa',NULL,'{"\u30bf\u30a4\u30e0\u30b9\u30bf\u30f3\u30d7": "2026/03/02 9:03:11", "\u30e1\u30fc\u30eb\u30a2\u30c9\u30ec\u30b9": "two@example.org"}',1,4,'I can see a brown cat with long whiskers.','写真1を説明してください',NULL,1.79906342558813643452e+09);
INSERT INTO "responses" VALUES(23,3,'r11c427993b96',NULL,'{"\u30bf\u30a4\u30e0\u30b9\u30bf\u30f3\u30d7": "2026/03/02 9:03:11", "\u30e1\u30fc\u30eb\u30a2\u30c9\u30ec\u30b9": "two@example.org"}',1,5,'A spoon lies next to the red cup.','写真2を説明してください',NULL,1.79906342558813643452e+09);
INSERT INTO "responses" VALUES(24,4,'r135a9ce731d9',NULL,'{"Username": "u0", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'A cat with green eyes is looking at the camera.','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(25,4,'rff770f1711c0',NULL,'{"Username": "u1", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'<p class="MsoNormal" style="margin-bottom: 0cm; line-height: normal;"><span lang="EN-US" style="font-size: 12.0pt; font-family: ''Times New Roman'',serif; mso-fareast-font-family: Calibri; color: black; background: white;">A cat with green eyes is looking at the camera.</span></p>','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(26,4,'r32049459a1a0',NULL,'{"Username": "u2", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'<p>A&nbsp;cat&nbsp;with&nbsp;green&nbsp;eyes&nbsp;is&nbsp;looking&nbsp;at&nbsp;the&nbsp;camera.</p>','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(27,4,'rd259188cea8c',NULL,'{"Username": "u3", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'A dog with green eyes is looking at the camera.','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(28,4,'r31fabd0e87a2',NULL,'{"Username": "u4", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'<p dir="ltr" style="text-align: left;">A dog with green eyes is looking at the camera.<br></p>','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(29,4,'r11c2e7f3f24d',NULL,'{"Username": "u5", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'<p><br></p>','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(30,4,'r6ce015900573',NULL,'{"Username": "u6", "Question ID 1": "Question ID 1", "Question 1": "Describe the animal."}',1,6,'<Unanswered>','',NULL,1.79906342663193655013e+09);
INSERT INTO "responses" VALUES(31,5,'Response ID',NULL,'{"StartDate": "Start Date", "EndDate": "End Date", "Status": "Response Type", "Progress": "Progress", "Finished": "Finished", "RecipientEmail": "Recipient Email", "Q2": "Describe the second photo."}',1,7,'Describe the first photo.','',NULL,1.79906342762870526314e+09);
INSERT INTO "responses" VALUES(32,5,'{"ImportId":"_recordId"}',NULL,'{"StartDate": "{\"ImportId\":\"startDate\"}", "EndDate": "{\"ImportId\":\"endDate\"}", "Status": "{\"ImportId\":\"status\"}", "Progress": "{\"ImportId\":\"progress\"}", "Finished": "{\"ImportId\":\"finished\"}", "RecipientEmail": "{\"ImportId\":\"recipientEmail\"}", "Q2": "{\"ImportId\":\"QID2_TEXT\"}"}',1,7,'{"ImportId":"QID1_TEXT"}','',NULL,1.79906342762870526314e+09);
INSERT INTO "responses" VALUES(33,5,'R_a1',NULL,'{"StartDate": "2026-03-02 09:00:00", "EndDate": "2026-03-02 09:04:00", "Status": "0", "Progress": "100", "Finished": "1", "RecipientEmail": "one@example.org", "Q2": "There is a cup of coffee on a saucer."}',1,7,'A cat with green eyes is looking at the camera.','',NULL,1.79906342762870526314e+09);
INSERT INTO "responses" VALUES(34,5,'R_a2',NULL,'{"StartDate": "2026-03-02 09:01:00", "EndDate": "2026-03-02 09:06:00", "Status": "0", "Progress": "100", "Finished": "1", "RecipientEmail": "two@example.org", "Q2": "A spoon lies next to the red cup."}',1,7,'I can see a brown cat with long whiskers.','',NULL,1.79906342762870526314e+09);
INSERT INTO "responses" VALUES(35,6,'r60c25e4b81dd',NULL,'{"name": "Learner One", "second": "There is a cup of coffee on a saucer."}',1,8,'A cat with green eyes is looking at the camera.','',NULL,1.7990634287110986709e+09);
INSERT INTO "responses" VALUES(36,6,'r97edd1d48a08',NULL,'{"name": "Learner Two", "second": "A spoon lies next to the red cup."}',1,8,'I can see a brown cat with long whiskers.','',NULL,1.7990634287110986709e+09);
CREATE TABLE results (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	response_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	run_id INTEGER, 
	replaces INTEGER, 
	calibration TEXT NOT NULL, 
	picture TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	mark DOUBLE, 
	record TEXT NOT NULL, 
	grounds TEXT NOT NULL, 
	relevance DOUBLE, 
	suspects INTEGER NOT NULL, 
	scored_at DOUBLE NOT NULL, 
	CONSTRAINT fk_results_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE, 
	CONSTRAINT fk_results_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	night TEXT, 
	state TEXT NOT NULL, 
	calibration TEXT NOT NULL, 
	last_activation INTEGER NOT NULL, 
	max_changed DOUBLE NOT NULL, 
	started_at DOUBLE NOT NULL, 
	report TEXT, 
	approved_by TEXT, 
	published_at DOUBLE, 
	undone_by TEXT, 
	undone_at DOUBLE, 
	CONSTRAINT fk_runs_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE, 
	CONSTRAINT uq_runs_exam_id_night UNIQUE (exam_id, night)
);
CREATE TABLE samples (
	response_id INTEGER NOT NULL, 
	exam_id INTEGER NOT NULL, 
	place INTEGER NOT NULL, 
	at_random BOOLEAN NOT NULL, 
	CONSTRAINT pk_samples PRIMARY KEY (response_id), 
	CONSTRAINT fk_samples_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE, 
	CONSTRAINT fk_samples_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sessions PRIMARY KEY (digest), 
	CONSTRAINT fk_sessions_person_id FOREIGN KEY(person_id) REFERENCES persons (id) ON DELETE CASCADE
);
CREATE TABLE standings (
	response_id INTEGER NOT NULL, 
	result_id INTEGER NOT NULL, 
	override_id INTEGER, 
	CONSTRAINT pk_standings PRIMARY KEY (response_id), 
	CONSTRAINT fk_standings_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE tallies (
	name TEXT NOT NULL, 
	total DOUBLE NOT NULL, 
	CONSTRAINT pk_tallies PRIMARY KEY (name)
);
CREATE TABLE uploads (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	exam_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT fk_uploads_exam_id FOREIGN KEY(exam_id) REFERENCES exams (id) ON DELETE CASCADE
);
CREATE TABLE workers (
	name TEXT NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	device TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	alive_until DOUBLE NOT NULL, 
	problem TEXT, 
	CONSTRAINT pk_workers PRIMARY KEY (name)
);
CREATE INDEX ix_lti_nonces_spent_at ON lti_nonces (spent_at);
CREATE INDEX ix_sessions_person_id ON sessions (person_id);
CREATE INDEX ix_destinations_organisation ON destinations (organisation);
CREATE INDEX ix_fittings_exam_id ON fittings (exam_id);
CREATE INDEX ix_runs_state ON runs (state);
CREATE INDEX ix_uploads_expires_at ON uploads (expires_at);
CREATE INDEX ix_activations_exam_id ON activations (exam_id);
CREATE INDEX ix_activations_prompt_id ON activations (prompt_id);
CREATE INDEX ix_activations_version ON activations (version);
CREATE INDEX ix_model_answers_prompt_id ON model_answers (prompt_id);
CREATE INDEX ix_proposals_fitting_id ON proposals (fitting_id);
CREATE INDEX ix_responses_candidate ON responses (candidate) WHERE candidate IS NOT NULL;
CREATE INDEX ix_responses_exam_id_id ON responses (exam_id, id);
CREATE INDEX ix_responses_prompt_id ON responses (prompt_id);
CREATE INDEX ix_attentions_response_id ON attentions (response_id);
CREATE INDEX ix_changes_proposal_id_response_id ON changes (proposal_id, response_id) WHERE proposal_id IS NOT NULL;
CREATE INDEX ix_changes_response_id ON changes (response_id);
CREATE INDEX ix_changes_run_id_response_id ON changes (run_id, response_id) WHERE run_id IS NOT NULL;
CREATE INDEX ix_deliveries_destination_id_stage_due_at ON deliveries (destination_id, stage, due_at) WHERE stage <> 'delivered';
CREATE INDEX ix_earlier_revisions_prompt_id ON earlier_revisions (prompt_id);
CREATE INDEX ix_earlier_revisions_response_id ON earlier_revisions (response_id);
CREATE INDEX ix_jobs_exam_id_lane ON jobs (exam_id, lane) WHERE failure IS NOT NULL;
CREATE INDEX ix_jobs_exam_id_lane_response_id ON jobs (exam_id, lane, response_id);
CREATE INDEX ix_jobs_lane_response_id ON jobs (lane, response_id) WHERE lease IS NULL AND failure IS NULL;
CREATE INDEX ix_jobs_lease ON jobs (lease) WHERE lease IS NOT NULL;
CREATE INDEX ix_overrides_person_id_made_at ON overrides (person_id, made_at) WHERE person_id IS NOT NULL;
CREATE INDEX ix_overrides_response_id ON overrides (response_id);
CREATE INDEX ix_results_response_id ON results (response_id);
CREATE INDEX ix_results_run_id_id ON results (run_id, id) WHERE run_id IS NOT NULL;
CREATE INDEX ix_samples_exam_id_place ON samples (exam_id, place);
CREATE INDEX ix_listings_exam_id_pile_response_id ON listings (exam_id, pile, response_id);
CREATE INDEX ix_listings_prompt_id_pile_response_id ON listings (prompt_id, pile, response_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('exams',6);
INSERT INTO "sqlite_sequence" VALUES('activations',14);
INSERT INTO "sqlite_sequence" VALUES('prompts',8);
INSERT INTO "sqlite_sequence" VALUES('responses',36);
COMMIT;
