from tvm.relax.dpl import is_op, wildcard

names = {"exp": 1}
names |= {"log": 1}
patterns = []
for name, count in zip(names, (n for n in names.values())):
    try:
        if count > 1:
            raise ValueError(name)
        names["add"] += 1
    except (KeyError, IndexError) as error:
        patterns += [("p.%s%d" % (name, count), is_op("relax." + name)(wildcard()))]
    except:
        raise
    else:
        break
    finally:
        count *= 2
