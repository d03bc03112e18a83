package claim

// common holds general words that any paraphrase reaches for. One that no source has says less than a rarer word does.
var common = stemSet(commonVerbs + ", " + commonNouns + ", " + commonQualities)

const (
	commonVerbs = "accept, accommodate, achieve, acknowledge, act, add, address, admit, advise, advocate, affect, agree, aim, allow, announce, apply, " +
		"appreciate, argue, arise, ask, assist, associate, assume, attempt, attend, attribute, avoid, became, become, began, begin, believe, benefit, " +
		"bring, brought, care, carry, cause, change, check, choose, chose, chosen, combine, commend, compare, complain, complete, concern, conclude, " +
		"conduct, consist, contain, continue, contribute, cover, create, criticize, decide, decrease, define, demonstrate, depend, derive, determine, " +
		"develop, differ, disappoint, discover, emerge, enable, encounter, encourage, end, enhance, enjoy, ensure, establish, expect, experience, " +
		"explore, face, fail, feel, felt, finish, focus, gain, goes, going, gone, grow, happen, held, help, hold, hope, identify, imply, improve, " +
		"increase, initiate, intend, introduce, keep, kept, lack, launch, lead, learn, leave, led, left, let, limit, look, love, maintain, manage, " +
		"mean, meant, meet, move, need, observe, obtain, occur, operate, participate, perform, place, plan, point, praise, prefer, prepare, present, " +
		"prevent, proceed, produce, promote, prompt, prove, put, raise, reach, recognize, recommend, reduce, reflect, relate, rely, remain, remove, " +
		"represent, request, require, respond, return, satisfy, saw, see, seek, seen, select, serve, set, share, shown, speak, specialize, spoke, " +
		"start, stay, stop, struggle, suffer, support, tell, tend, think, thought, told, tried, try, turn, understand, urge, used, uses, using, " +
		"utilize, vary, view, visit, want, warn, work, write, wrote"
	commonNouns = "ability, access, account, action, activity, advantage, amount, application, approach, area, attention, author, average, basis, " +
		"business, case, category, challenge, chance, choice, circumstance, company, condition, consequence, customer, day, decision, definition, " +
		"degree, desire, difference, difficulty, disadvantage, effect, effort, element, environment, event, evidence, fact, factor, feedback, form, " +
		"function, future, goal, group, idea, impact, importance, incident, individual, instruction, interest, issue, item, key, kind, level, life, " +
		"lot, manner, matter, measure, member, method, nature, number, opinion, opportunity, order, organization, outcome, part, past, people, " +
		"period, person, possibility, potential, preference, presence, problem, process, product, purpose, quality, rate, reason, response, risk, " +
		"role, scope, selection, sense, series, service, setting, situation, size, solution, story, success, system, time, topic, trend, value, writer"
	commonQualities = "actual, adequate, alike, appropriate, bad, beneficial, best, better, big, brief, broad, clear, close, common, consistent, " +
		"convenient, correct, critical, crucial, current, decent, difficult, direct, diverse, early, easier, easy, effective, entire, especially, " +
		"essential, eventually, exact, excellent, exceptional, fair, far, frequent, full, further, good, great, high, higher, ideal, immediate, " +
		"important, impossible, impressive, initial, large, larger, last, late, later, latest, likely, little, long, longer, low, lower, main, major, " +
		"mixed, multiple, necessary, negative, new, notable, numerous, often, ongoing, original, personal, pleasant, poor, popular, positive, " +
		"possible, previous, primary, prior, proper, public, quick, quite, rather, recent, regular, relatively, relevant, serious, short, " +
		"significant, similar, simple, slight, small, somewhat, special, strong, subsequent, sufficient, suitable, ultimately, unique, unlikely, " +
		"upcoming, useful, whole, wide, worth"
)
